"""A descriptor, with all that it was fitted with."""

from semetric.descriptors.describer import Descriptor
from semetric.model.formats.entries import Entries
from semetric.storage.hdf5 import Content

DESCRIPTOR = Entries(
    Descriptor,
    "name distance settings width imported codebook revision weights pooling changes seen",
)


def descriptor_content(descriptor: Descriptor) -> Content | None:
    return DESCRIPTOR.of(descriptor)


def descriptor_from(stored: Content) -> Descriptor:
    return DESCRIPTOR.read(stored)
