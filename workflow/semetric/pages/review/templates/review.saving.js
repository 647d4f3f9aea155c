// The CSV that `semetric update` takes.

const FORMULA_OR_APOSTROPHE = /^[=+\-@\t\r']/;
const NUMBER_OR_DATE = /^(?=.*\d)[\d.,:/%$e()+\- ]+$|^(true|false)$/i;
const PLAIN_INTEGER = /^(0|[1-9]\d{0,10})$/;

// An apostrophe keeps a spreadsheet from running or rewriting a cell. `update` takes it off.
function csvCell(text) {
  const isRewritten = NUMBER_OR_DATE.test(text) && !PLAIN_INTEGER.test(text);
  const guard = isRewritten || FORMULA_OR_APOSTROPHE.test(text) ? "'" : "";
  return `"${guard}${text.replaceAll('"', '""')}"`;
}

function csvColumns(rows) {
  const unlessDropped = (cell) => (row) => (isDropped(row) ? "" : cell(row));
  const columns = { path: (row) => cases[row].key };
  if (hasClasses) columns.label = unlessDropped((row) => decisions.get(row).label);
  // A bar after every keyword says that commas and semicolons do not separate.
  const barred = (row) => keywordsOf(row).map((word) => `${word}|`).join("");
  if (hasKeywords) columns.labels = unlessDropped(barred);
  if (rows.some((row) => cases[row].group)) columns.group = (row) => cases[row].group;
  if (review.is_audit) columns.remove = (row) => (isDropped(row) ? "yes" : "");
  columns[review.mark] = stateOf;
  return columns;
}

function save() {
  const rows = [...decisions.keys()].filter((row) => review.is_audit || !isDropped(row));
  if (!rows.length) return say("Nothing to save yet: accept or label an image first.", true);
  const columns = csvColumns(rows.sort((a, b) => a - b));
  const lines = rows.map((row) => Object.values(columns).map((cell) => csvCell(cell(row))));
  const text = [Object.keys(columns), ...lines].map((cells) => `${cells.join(",")}\n`).join("");
  // Without the byte order mark, Excel does not read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  const page = decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html?$/i, "");
  Object.assign(element("a"), { href, download: `${page || "review"}.csv` }).click();
  const undecided = cases.length - decisions.size;
  say(`Saved ${counted(rows.length, "image")}, without the ${undecided} undecided.`);
}
