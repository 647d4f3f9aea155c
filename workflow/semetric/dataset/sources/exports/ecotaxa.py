"""EcoTaxa's TSV: a row per image of an object, with its category and who vouches for that."""

from collections import Counter

from semetric.dataset.sources.exports.files import Files
from semetric.dataset.sources.text_table import ANCESTORS, TextTable
from semetric.dataset.table_options import TableOptions

CATEGORY, STATUS = "object_annotation_category", "object_annotation_status"
HIERARCHY = "object_annotation_hierarchy"
HEADERS = [{"img_file_name"}, {"object_id", CATEGORY}]
TYPE_MARKS = {"[t]", "[f]", ""}


def read(table: TextTable, options: TableOptions) -> TextTable:
    if {cells[0] for cells in table.columns.values()} <= TYPE_MARKS:
        table = table.rows(range(1, len(table)))
    table = table.translated("an EcoTaxa export")
    if source := options.column("path", table) or ("img_file_name" in table and "img_file_name"):
        table = table.taking("path", source, Files(table).find(table.texts(source)))
    else:  # exported without images, which serves imported vectors
        table = table.taking("id", "object_id")
    if CATEGORY in table:
        table = table.taking("label", CATEGORY)
    if HIERARCHY in table and not options.column("label", table):
        # A hierarchy ends in the bare name, where the category may be `egg<other`.
        above = [tuple(map(str.strip, cell.split(">")[:-1])) for cell in table.texts(HIERARCHY)]
        table = table.taking(ANCESTORS, HIERARCHY, above)
    objects = table.texts("object_id")
    if shared := {name for name, images in Counter(objects).items() if name and images > 1}:
        table = table.taking("group", "object_id", [name * (name in shared) for name in objects])
    if STATUS not in table:
        return table
    return table.using(STATUS).leaving_out(list(map(_doubt, table.texts(STATUS))))


def _doubt(status: str) -> str:
    if status.lower() == "validated":
        return ""
    return f"marked {status!r} and not 'validated'" if status else "without a status"
