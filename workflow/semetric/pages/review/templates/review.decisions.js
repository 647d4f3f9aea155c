// What has been decided, with undo. The browser's storage carries both over a reload.
// A decision holds only what was said of an image, so any of its parts may be absent:
//   values     by question, those that were given or accepted
//   keywords   as edited
//   confirmed  whether the keywords were accepted as a whole
//   dropped    which leaves the rest in place, in case the image is taken back

const STORAGE_KEY = `semetric-review:${byId("data").dataset.storageKey}`;
const MOST_STORED_UNDOS = 20_000; // images in all steps, since the storage is small
const decisions = new Map();
let undoSteps = [];
let isSaved = false;
let isStored = true;

const givenValue = (row, question) => decisions.get(row)?.values?.[question] || "";
const valueOf = (row, question) => givenValue(row, question) || cases[row].answers[question].value;
const keywordsOf = (row) => decisions.get(row)?.keywords ?? cases[row].keywords;
const isDropped = (row) => Boolean(decisions.get(row)?.dropped);
const hasValue = (row) => questions.some((question) => givenValue(row, question));

// The label and the keywords of a new image: `update` cannot learn it while one is missing.
function missingParts(row) {
  if (isAudit || isDropped(row)) return [];
  const parts = [
    questions.length && !givenValue(row, 0) && "label",
    hasKeywords && !decisions.get(row)?.confirmed && "keywords",
  ];
  return parts.filter(Boolean);
}

function isOpen(row) {
  if (isDropped(row)) return false;
  if (isAudit) return !hasValue(row) && !decisions.get(row)?.confirmed;
  return missingParts(row).length > 0 || questions.some((question) => !givenValue(row, question));
}

function stateOf(row) {
  if (!decisions.has(row)) return "";
  if (isDropped(row)) return "dropped";
  const { answers, keywords } = cases[row];
  const now = keywordsOf(row);
  const sameKeywords = now.length === keywords.length && now.every((w) => keywords.includes(w));
  const sameValues = answers.every(({ value }, question) => valueOf(row, question) === value);
  return sameKeywords && sameValues ? "accepted" : "changed";
}

function setDecision(row, decision) {
  if (decision) decisions.set(row, decision);
  else decisions.delete(row);
}

// `changeOf` gives the parts that change, or null to leave the image undecided.
function decide(rows, changeOf) {
  undoSteps.push(rows.map((row) => [row, decisions.get(row)]));
  for (const row of rows) {
    const change = changeOf(row);
    setDecision(row, change && { ...decisions.get(row), ...change });
  }
  store(false);
}

// Returns the rows that it changed back.
function undoDecision() {
  const step = undoSteps.pop() ?? [];
  for (const [row, decision] of step) setDecision(row, decision);
  if (step.length) store(false);
  return step.map(([row]) => row);
}

function store(saved) {
  isSaved = saved;
  let room = MOST_STORED_UNDOS;
  const latest = undoSteps.slice(undoSteps.findLastIndex((step) => (room -= step.length) < 0) + 1);
  const fits = (steps) => {
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify([[...decisions], steps, isSaved]));
      return true;
    } catch {
      return false;
    }
  };
  isStored = fits(latest) || fits([]);
}

function restore() {
  let stored = null;
  try {
    stored = JSON.parse(localStorage.getItem(STORAGE_KEY));
  } catch {
    isStored = false;
  }
  const [decided, ...rest] = stored ?? [[], [], false];
  [undoSteps, isSaved] = rest;
  decisions.clear();
  for (const [row, decision] of decided) setDecision(row, decision);
}
