// What has been decided, with undo. The browser's storage carries it over a reload.
// A decision is { dropped: true } or { label, keywords }. Its label is "" while that is open.

const STORAGE_KEY = `semetric-review:${byId("data").dataset.storageKey}`;
const decisions = new Map();
const undoSteps = [];

const labelOf = (row) => decisions.get(row)?.label || cases[row].answer?.name || "";
const keywordsOf = (row) => decisions.get(row)?.keywords ?? cases[row].keywords;
const isDropped = (row) => Boolean(decisions.get(row)?.dropped);

function isOpen(row) {
  return !decisions.has(row) || (hasClasses && !isDropped(row) && !decisions.get(row).label);
}

function stateOf(row) {
  if (!decisions.has(row)) return "";
  if (isDropped(row)) return "dropped";
  const { answer, keywords } = cases[row];
  const now = keywordsOf(row);
  const sameKeywords = now.length === keywords.length && now.every((w) => keywords.includes(w));
  return sameKeywords && labelOf(row) === (answer?.name ?? "") ? "accepted" : "changed";
}

function setDecision(row, decision) {
  if (decision) decisions.set(row, decision);
  else decisions.delete(row);
}

function decide(rows, decisionFor) {
  undoSteps.push(rows.map((row) => [row, decisions.get(row)]));
  for (const row of rows) setDecision(row, decisionFor(row));
  store();
}

// Returns the rows that it changed back.
function undoDecision() {
  const step = undoSteps.pop() ?? [];
  for (const [row, decision] of step) setDecision(row, decision);
  store();
  return step.map(([row]) => row);
}

function store() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...decisions]));
    byId("unstored").hidden = true;
  } catch {
    byId("unstored").hidden = false;
  }
}

function restore() {
  decisions.clear();
  undoSteps.length = 0;
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? [];
    for (const [row, decision] of stored) setDecision(row, decision);
  } catch {
    byId("unstored").hidden = false;
  }
}
