"""The annotation paper's Table 1: a dataset and its features, in numbers."""

from collections.abc import Mapping, Sequence

from semetric.descriptors.describer import Descriptor
from semetric.pages.report.tables import Table, published

PAPER = "LSDM paper, Table 1"
STATISTICS = {
    "images": "Images",
    "labels": "Labels",
    "training_images": "Training images",
    "test_images": "Test images",
    "labels_per_image": "Labels per image, mean",
    "most_labels_per_image": "Labels per image, most",
    "images_per_label": "Images per label, mean",
    "most_images_per_label": "Images per label, most",
    "fewest_images_per_label": "Images per label, fewest",
}
DISTANCES = {"l1": "L1", "l2": "L2", "chi2": "chi-squared"}


def statistics_table(
    statistics: Mapping[str, float], dataset: str, task: str, benchmark: str | None
) -> Table:
    papers = published("datasets", benchmark if task == "annotation" else None)
    rows = [
        [title, str(round(statistics[name], 1)), *(paper.get(name, "") for paper in papers)]
        for name, title in STATISTICS.items()
    ]
    header = ["Count", "Here", *["Published"] * len(papers)]
    note = "Counts per image and per label are those of the first seed's training images."
    return Table(f"{dataset}: the data for {task}", header, rows, note, paper=PAPER)


def feature_table(descriptors: Sequence[Descriptor], widths: Sequence[int]) -> Table:
    rows = [
        [descriptor.name, str(width), DISTANCES.get(descriptor.distance, descriptor.distance)]
        for descriptor, width in zip(descriptors, widths, strict=True)
    ]
    note = f"{sum(widths)} dimensions in all."
    return Table("Features", ["Feature", "Dimensions", "Base metric"], rows, note, paper=PAPER)
