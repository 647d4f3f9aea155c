"""Build data/clipart/ from Debian's openclipart-png and openclipart-svg.

    python scripts/make_clipart.py

Topics and keywords are the Open Clip Art Library's own. Drawings are cropped to their content.
"""

import csv
import re
from collections import Counter
from pathlib import Path

from PIL import Image, ImageChops

SOURCE = Path("/usr/share/openclipart")
TARGET = Path(__file__).parents[1] / "data" / "clipart"
SIDE = 96
MOST_PER_TOPIC = 50
FEWEST_PER_KEYWORD = 4
TOPICS = {
    "bird": "animals/birds",
    "bug": "animals/bugs",
    "fish": "animals/fish",
    "mammal": "animals/mammals",
    "fruit": "food/fruit",
    "dessert": "food/desserts",
    "beverage": "food/beverages",
    "flower": "plants/flowers",
    "house": "buildings/homes",
    "hat": "people/clothing/hats",
    "book": "education/books",
    "flag": "signs_and_symbols/flags/africa",
}
# Filed under the wrong topic, or an outline copy of a coloured drawing.
LEFT_OUT = re.compile(
    r"_bw|^(contour_bat|turkey_|wing_|bird_of_peace|lumaca|virus|mostriciattolo|amibe|bluewhale"
    r"|dolphin|orca|kallisti|crazy_monkey|gumnut|juice_glass|straw_tote|tile_orange|tree_whit"
    r"|flower-pot|ice_?cube|macchina|cartoon_tree|lighthouse|newspaper|acquila)"
)
# These show only "Linked Image Not Found". They still count towards MOST_PER_TOPIC.
PLACEHOLDERS = {"duck_yellow_ii_kurt_cagl_"}
JUNK_KEYWORDS = {"hash", "architetto francesco rollandin", "11", "united_nations_member", "menu"}
SAME_KEYWORD = {"desserts": "dessert", "books": "book"}


def drawing(path: Path) -> Image.Image | None:
    with Image.open(path) as stored:
        white = Image.new("RGBA", stored.size, "white")
        picture = Image.alpha_composite(white, stored.convert("RGBA")).convert("RGB")
    content = ImageChops.invert(picture).getbbox()
    if content is None or min(content[2] - content[0], content[3] - content[1]) < 24:
        return None
    picture = picture.crop(content)
    picture.thumbnail((SIDE - 4, SIDE - 4), Image.Resampling.LANCZOS)
    square = Image.new("RGB", (SIDE, SIDE), "white")
    square.paste(picture, ((SIDE - picture.width) // 2, (SIDE - picture.height) // 2))
    return square


def keywords(png: Path) -> set[str]:
    svg = SOURCE / "svg" / png.relative_to(SOURCE / "png").with_suffix(".svg")
    found = re.findall(r"<rdf:li>([^<]+)", svg.read_text(errors="replace").lower())
    return {SAME_KEYWORD.get(word.strip(), word.strip()) for word in found} - JUNK_KEYWORDS - {""}


def main() -> None:
    rows = []
    for label, folder in TOPICS.items():
        (TARGET / "images" / label).mkdir(parents=True, exist_ok=True)
        files = sorted((SOURCE / "png" / folder).glob("*.png"))
        files = [f for f in files if not f.is_symlink() and not LEFT_OUT.search(f.name)]
        for file in files[:MOST_PER_TOPIC]:
            if file.stem not in PLACEHOLDERS and (picture := drawing(file)):
                path = f"images/{label}/{file.stem}.webp"
                picture.save(TARGET / path, quality=60, method=6)
                # Variations on a drawing share their first word or two, and stay on one side.
                family = "-".join(re.findall("[a-z]+", file.stem.lower())[:2])
                rows.append((path, label, keywords(file), f"{label}/{family}"))
    uses = Counter(word for row in rows for word in row[2])
    with open(TARGET / "manifest.csv", "w", newline="") as manifest:
        writer = csv.writer(manifest, lineterminator="\n")
        writer.writerow(["path", "label", "labels", "group"])
        for path, label, words, group in rows:
            common = sorted(word for word in words if uses[word] >= FEWEST_PER_KEYWORD)
            writer.writerow([path, label, "|".join(common), group])


if __name__ == "__main__":
    main()
