"""How often a cropped copy has its original among three neighbours: python benchmarks/crops.py"""

import numpy as np

import semetric
from described import DATA
from semetric.dataset.images.reading import read_image

model = semetric.fit(DATA / "caltech101-animals", features="color+gist", taxonomy="flat")
items = model.classifier.training.items[np.arange(0, model.info()["images"], 5)]
crops = {
    "from the top and left": (0.1, 1.0),
    "in all, about the centre": (0.05, 0.95),
    "on every side": (0.1, 0.9),
}
for name, span in crops.items():
    pictures = map(read_image, items.paths)
    copies = (
        p[tuple(slice(*(round(end * side) for end in span)) for side in p.shape[:2])]
        for p in pictures
    )
    found = [own in a.neighbours for own, a in zip(items.ids, model.predict(copies), strict=True)]
    print(f"a tenth {name}: {np.mean(found):.1%} of {len(found)}")
