"""A notice of the columns that nothing read, with the options that would use them."""

import shlex

from semetric.dataset.sources.rank_columns import MOST_ASTRAY, astray
from semetric.dataset.sources.tables import EXIFTOOL_PATH, NAME_COLUMNS, keyword_columns
from semetric.dataset.sources.text_table import TextTable
from semetric.dataset.table_options import ROLES, TableOptions
from semetric.errors import named

MOST_JUDGED = 40  # columns. An instrument's export has hundreds of measurements
OPTIONS_SHOWN = 3
GROUP_WORDS = ("id", "site", "location", "camera", "patient", "subject", "session", "specimen")


def unused_notices(table: TextTable, options: TableOptions) -> list[str]:
    used = {*ROLES, *NAME_COLUMNS, *keyword_columns(table.columns), *table.used, ""}
    used |= {heading.lower() for heading in options.headings}
    unused = [
        name
        for name in table.columns
        if name not in used and not name.startswith(("semetric_", "unnamed: "))
    ]
    if not unused or EXIFTOOL_PATH in table:  # exiftool writes every tag unless told otherwise
        return []
    if {"confidence", "neighbours"} <= {*unused}:
        return [
            f"{table.name} looks like the output of predict: any label that you have not checked "
            "is the model's own answer, and is now taken for the truth"
        ]
    sentence = f"columns not used: {named(list(map(table.heading, unused)))}"
    return [". ".join([sentence, *([] if options.remembered else _advice(table, unused, options))])]


def _advice(table: TextTable, unused: list[str], options: TableOptions) -> list[str]:
    labels, sizes, cells = table.texts("label"), {}, {}
    for name in unused[:MOST_JUDGED]:
        cells[name] = list(map(str, table.cells(name)))
        if 1 < (size := len({*cells[name]} - {""})) <= sum(map(bool, cells[name])) / 2:
            sizes[name] = size
    groups = [name for name in sizes if name.endswith(GROUP_WORDS) and "group" not in table]
    ranks: list[str] = []
    for name in sorted(sizes.keys() - groups, key=lambda name: (-sizes[name], name)):
        below = [labels, *(cells[rank] for rank in ranks)]
        nests = all(astray(cells[name], narrow) <= MOST_ASTRAY for narrow in below)
        if nests and sizes[name] <= len({*labels} - {""}) and not options.ranks:
            ranks.insert(0, name)
    fields = [name for name in sizes if name not in (*ranks, *groups)][:OPTIONS_SHOWN]

    def typed(*names: str) -> str:
        return shlex.quote(",".join(map(table.heading, names)))

    advice = [f"--ranks {typed(*ranks)} gives the taxonomy"] if ranks else []
    if fields:
        advice.append(
            f"{' '.join(f'--field {typed(name)}' for name in fields)} predicts further columns"
        )
    if groups:
        advice.append(f"--column group={typed(groups[0])} keeps related images together")
    return advice or ["--ranks, --field and --column would use them"]
