"""Build data/wordnet/ from WordNet 3.0 as nltk distributes it.

    python scripts/make_wordnet.py NLTK_DATA/corpora/wordnet

Only the nouns are kept. The information content file is derived from WordNet's own SemCor counts,
and equals the nouns of nltk's ic-semcor-add1.dat. The printed checksum belongs in
taxonomy/corpus.py, which reads no other archive.
"""

import hashlib
import shutil
import sys
import zipfile
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

TARGET = Path(__file__).parents[1] / "data" / "wordnet"
KEPT = ["lexnames", "data.noun", "index.noun", "noun.exc"]
ENTITY = 1740


def information_content(source: Path) -> str:
    tagged: Counter[int] = Counter()
    for line in (source / "index.sense").read_text().splitlines():
        key, offset, _, count = line.split()
        if "%1:" in key:
            tagged[int(offset)] += int(count)

    offsets, children = [], defaultdict(list)
    for line in (source / "data.noun").read_text().splitlines():
        if not line.startswith(" "):
            fields = line.partition("|")[0].split()
            offsets.append(int(fields[0]))
            for position, field in enumerate(fields):
                if field in ("@", "@i"):
                    children[int(fields[position + 1])].append(offsets[-1])

    @cache
    def total(offset: int) -> int:
        return tagged[offset] + 1 + sum(map(total, children[offset]))

    rows = (f"{o}n {total(o)}{' ROOT' * (o == ENTITY)}\n" for o in offsets)
    return "wnver::3.0\n" + "".join(rows)


def main(source: Path) -> None:
    members = {name: (source / name).read_text() for name in KEPT}
    members["ic-semcor-add1.dat"] = information_content(source)
    # nltk's reader opens these whether or not they are asked for.
    for part in ("adj", "adv", "verb"):
        members |= {f"data.{part}": "", f"index.{part}": "", f"{part}.exc": ""}
    with zipfile.ZipFile(TARGET / "nouns.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(f"wordnet/{name}"), text, zipfile.ZIP_LZMA)
    shutil.copyfile(source / "LICENSE", TARGET / "LICENSE")
    print(hashlib.sha256((TARGET / "nouns.zip").read_bytes()).hexdigest())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
