// How far the work has come, and what to do next.

const flaggedRows = allRows.filter((row) => cases[row].reasons.length);

// Those that are still open although a later one, or a part of their own, was decided.
function skippedRows() {
  const last = allRows.findLast((row) => decisions.has(row)) ?? -1;
  return allRows.slice(0, last + 1).filter(isOpen);
}

// The first of these rows after this one. Past the last, it starts again.
const following = (rows, row) => rows.find((other) => other > row) ?? rows[0];

function toSkipped() {
  const skipped = skippedRows();
  const next = following(skipped.length ? skipped : allRows.filter(isOpen), current);
  moveTo(next ?? current);
}

function advice(open) {
  const saving = isSaved ? "" : " Save the CSV.";
  if (!open) return `All ${cases.length} are decided.${saving}`;
  if (isSample || !flaggedRows.length) return `${open} to decide.`;
  const left = flaggedRows.filter(isOpen).length;
  if (left) return `${left} ${flagWord} to decide.`;
  const rest = isSaved ? "" : " Go on with the less doubtful, or save the CSV.";
  return `The ${flagWord} images are all decided.${rest}`;
}

function showGuide() {
  const [open, skipped] = [allRows.filter(isOpen).length, skippedRows().length];
  const hasFinished = !open || (!isSample && flaggedRows.length > 0 && !flaggedRows.some(isOpen));
  byId("progress").textContent = `${cases.length - open} of ${cases.length} decided`;
  byId("undo").disabled = !undoSteps.length;
  byId("advice").textContent = advice(open);
  byId("next").classList.toggle("finished", hasFinished);
  byId("skipped").hidden = !skipped;
  byId("skipped").firstChild.textContent = `Go to ${skipped} skipped`;
  byId("command").hidden = !isSaved;
  byId("unstored").hidden = isStored;
}
