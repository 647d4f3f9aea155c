// The CSV that `semetric update`, `fit` or `count --checked` takes.

const FORMULA_OR_APOSTROPHE = /^[=+\-@\t\r']/;
const NUMBER_OR_DATE = /^(?=.*\d)[\d.,:/%$e()+\- ]+$|^(true|false)$/i;
const PLAIN_INTEGER = /^(0|[1-9]\d{0,10})$/;

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

// An apostrophe keeps a spreadsheet from running or rewriting a cell. `update` takes it off.
function csvCell(text) {
  const isRewritten = NUMBER_OR_DATE.test(text) && !PLAIN_INTEGER.test(text);
  const guard = isRewritten || FORMULA_OR_APOSTROPHE.test(text) ? "'" : "";
  return quoted(guard + text);
}

function csvColumns(rows) {
  const unlessDropped = (cell) => (row) => (isDropped(row) ? "" : cell(row));
  // A training image keeps its own values. A new one has none but those that were decided.
  const decided = isAudit ? valueOf : givenValue;
  const columns = new Map([["path", (row) => cases[row].key]]);
  for (const question of questions) {
    columns.set(columnOf(question), unlessDropped((row) => decided(row, question)));
  }
  // A bar after every keyword says that commas and semicolons do not separate.
  const barred = (row) => keywordsOf(row).map((word) => `${word}|`).join("");
  if (hasKeywords) columns.set("labels", unlessDropped(barred));
  if (rows.some((row) => cases[row].group)) columns.set("group", (row) => cases[row].group);
  if (isAudit || isSample) columns.set("remove", (row) => (isDropped(row) ? "yes" : ""));
  columns.set(review.mark, stateOf);
  if (isSample) columns.set(review.drawn, () => String(cases.length));
  return columns;
}

// What a reader would otherwise take for saved, or would count with.
function savingWarning(halfDone) {
  if (halfDone.length) {
    const parts = [...new Set(halfDone.flatMap(missingParts))].join(" and ");
    return `Not saved: ${counted(halfDone.length, "image")} that you began. Accept the ${parts} too.`;
  }
  const skipped = isSample && skippedRows().length;
  return skipped ? `You skipped ${skipped}, so this is no longer a random sample.` : "";
}

function save() {
  const begun = allRows.filter((row) => decisions.has(row));
  const halfDone = begun.filter((row) => missingParts(row).length);
  const isWritten = (row) => (isDropped(row) ? isAudit || isSample : !missingParts(row).length);
  const rows = begun.filter(isWritten);
  const warning = savingWarning(halfDone);
  if (!rows.length) return say(warning || "Nothing to save yet: decide an image first.", true);
  const columns = csvColumns(rows);
  const lines = rows.map((row) => [...columns.values()].map((cell) => csvCell(cell(row))));
  const header = [...columns.keys()].map((name) => (/^\w+$/.test(name) ? name : quoted(name)));
  const text = [header, ...lines].map((cells) => `${cells.join(",")}\n`).join("");
  // Without the byte order mark, Excel does not read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  Object.assign(element("a"), { href, download: byId("data").dataset.saved }).click();
  store(true);
  const undecided = cases.length - begun.length;
  const without = undecided ? `, without the ${undecided} undecided` : "";
  say(`Saved ${counted(rows.length, "image")}${without}. ${warning}`, Boolean(warning));
}
