"""What a new sidecar starts with: all that describes the photo, and nothing that develops it."""

import os

from semetric.dataset.photo_metadata.photo_keywords import Photo, read_sidecar
from semetric.dataset.photo_metadata.xmp import Packet

RATING = "xmp:Rating"
# An export also records the edits that made it, which a program would apply a second time.
DESCRIPTIVE = (
    *("dc:*", "lr:hierarchicalSubject", "semetric:*", "xmpRights:*", "plus:*"),
    *("Iptc4xmpCore:*", "Iptc4xmpExt:*", "dwc:*", "mwg-rs:Regions", "MP:RegionInfo"),
    *(RATING, "xmp:Label", "xmp:CreateDate", "darktable:colorlabels"),
    *("exif:DateTimeOriginal", "exif:GPS*", "exif:UserComment"),
    *("tiff:ImageDescription", "tiff:Artist", "tiff:Copyright"),
    *("digiKam:TagsList", "digiKam:ColorLabel", "digiKam:PickLabel", "digiKam:Captions*"),
    *("photoshop:DateCreated", "photoshop:Headline", "photoshop:Instructions"),
    *("photoshop:City", "photoshop:State", "photoshop:Country", "photoshop:Credit"),
    *("photoshop:Source", "photoshop:AuthorsPosition", "photoshop:CaptionWriter"),
    *("photoshop:*Categor*", "photoshop:TransmissionReference", "photoshop:Urgency"),
)


def new_sidecar(photo: Photo) -> Packet:
    """Programs that prefer a sidecar would otherwise lose sight of the rating and the title."""
    if own := photo.sidecars.own():
        return read_sidecar(own[0]).only(DESCRIPTIVE)
    packet = photo.embedded_packet.only(DESCRIPTIVE)
    if RATING not in packet:
        ratings = [str(photo.embedded.exif_rating)] if photo.embedded.exif_rating else []
        if os.path.exists(photo.sidecars.short) and not photo.sidecars.with_picture:
            ratings = read_sidecar(photo.sidecars.short).values(RATING) or ratings
        if ratings:
            packet.set(RATING, ratings[0])
    return packet
