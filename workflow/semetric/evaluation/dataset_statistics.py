"""A dataset in numbers, as in the second paper's Table 1."""

import numpy as np


def dataset_statistics(
    per_image: np.ndarray, per_label: np.ndarray, test_images: int
) -> dict[str, float]:
    """From the counts of labels on each training image, and of training images with each label."""
    return {
        "images": len(per_image) + test_images,
        "labels": len(per_label),
        "training_images": len(per_image),
        "test_images": test_images,
        "labels_per_image": float(per_image.mean()) if len(per_image) else 0.0,
        "most_labels_per_image": int(per_image.max(initial=0)),
        "images_per_label": float(per_label.mean()),
        "most_images_per_label": int(per_label.max()),
        "fewest_images_per_label": int(per_label.min()),
    }
