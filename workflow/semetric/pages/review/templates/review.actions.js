// What can be done to images. Each action takes the rows that it is for.

// Always with the picture that the panel shows, and in the large view that alone.
function targets() {
  return selection.has(current) && !isLarge ? [...selection].sort((a, b) => a - b) : [current];
}

// The odd ones out are dealt with first, and what is then done to their group spares them.
const GROUP_TARGETS = {
  accept: isOpen,
  label: (row) => !isDropped(row) && !givenValue(row, openQuestion),
  drop: (row) => isOpen(row) && !hasValue(row),
  reset: (row) => decisions.has(row),
  addKeyword: (row) => !isDropped(row),
  removeKeyword: (row) => !isDropped(row),
};

function groupTargets(number, action) {
  const rows = groupRows[number];
  if (action === "select") return rows.some(isOpen) ? rows.filter(isOpen) : rows;
  const ticked = rows.filter((row) => selection.has(row));
  return ticked.length ? ticked : rows.filter(GROUP_TARGETS[action]);
}

// It moves on only from images that are wholly decided.
function apply(rows, changeOf, what, { movesOn = true } = {}) {
  decide(rows, changeOf);
  redraw(rows);
  let message = `${counted(rows.length, "image")}: ${what}.`;
  if (movesOn && !rows.some(isOpen)) {
    const done = new Set(rows);
    select([...selection].filter((row) => !done.has(row)));
    const next = following(allRows.filter(isOpen), rows[0]);
    if (next < rows[0]) message += " Back at an image that you skipped.";
    moveTo(next ?? rows.at(-1));
  } else if (!rows.includes(current)) moveTo(rows[0], false);
  say(message);
  showPanel();
}

function giveValue(rows, question, name) {
  const changeOf = (row) => ({
    values: questions.map((other) => (other === question ? name : givenValue(row, other))),
    dropped: false,
  });
  apply(rows, changeOf, `${question ? columnOf(question) : "labelled"} “${name}”`);
}

// This says nothing of an image's other keywords. Only Accept confirms them.
function switchKeyword(rows, word, isOn) {
  const changeOf = (row) => ({
    keywords: [...keywordsOf(row).filter((other) => other !== word), ...(isOn ? [word] : [])],
  });
  const changing = isOn ? rows : rows.filter((row) => keywordsOf(row).includes(word));
  apply(changing, changeOf, `${isOn ? "added" : "removed"} “${word}”`, { movesOn: false });
}

// The model's names, those given on this page, then the taxonomy's.
function vocabulary(kind, own, given, concepts) {
  const known = new Map([...own].map((name) => [name, kind]));
  for (const name of given) if (!known.has(name)) known.set(name, "given on this page");
  for (const name of concepts) if (!known.has(name)) known.set(name, "in the taxonomy");
  return { known, newKind: `new ${kind}` };
}

const actions = {
  accept(rows) {
    if (review.kind === "unlabelled") return;
    const changeOf = (row) => ({
      values: questions.map((question) => valueOf(row, question)),
      confirmed: true,
      dropped: false,
    });
    apply(rows, changeOf, isAudit ? "kept" : "accepted");
  },
  drop: (rows) => apply(rows, () => ({ dropped: true }), "dropped"),
  reset: (rows) => apply(rows, () => null, "undecided", { movesOn: false }),
  keepCopy() {
    if (!review.groups[groupOf[current]].are_copies) return;
    if (isDropped(current)) return say("This copy is dropped. Go to the one to keep.", true);
    const kept = current;
    const others = groupRows[groupOf[kept]].filter((row) => row !== kept);
    select([]);
    apply(others, () => ({ dropped: true }), "dropped", { movesOn: false });
    moveTo(kept, false);
  },
  select(rows) {
    select(rows);
    moveTo(rows[0], false);
  },
  label(rows) {
    if (!questions.length) return;
    const [question, given] = [openQuestion, givenValues(openQuestion)];
    const [kind, concepts] = question ? ["value", []] : ["class", review.concepts];
    const names = vocabulary(kind, knownValues[question].keys(), given.keys(), concepts);
    names.exampleOf = (name) => examplesOf(name, question, given).find(hasPicture);
    const what = `${question ? columnOf(question) : "Label"} for`;
    askName(what, rows, names, (name) => giveValue(rows, question, name));
  },
  addKeyword(rows) {
    if (!hasKeywords) return;
    const given = [...decisions.keys()].flatMap(keywordsOf);
    const names = vocabulary("keyword", review.keywords, given, review.concepts);
    names.refusal = (word) => (word.includes("|") ? "A keyword cannot hold “|”." : "");
    askName("Keyword to add to", rows, names, (word) => switchKeyword(rows, word, true));
  },
  removeKeyword(rows) {
    if (!hasKeywords) return;
    const known = new Map(rows.flatMap(keywordsOf).map((word) => [word, "keyword"]));
    askName("Keyword to remove from", rows, { known }, (word) => switchKeyword(rows, word, false));
  },
};

function actOnGroup(number, action) {
  if (isSample) return say("A sample has no groups: decide each image, or tick several.", true);
  if (isLarge) return say("Go back to the group to decide it.", true);
  const rows = groupTargets(number, action);
  if (rows.length) actions[action](rows);
  else say("Nothing is left for that in this group. Tick images to decide them again.", true);
}

function undo() {
  const rows = undoDecision();
  if (!rows.length) return;
  redraw(rows);
  moveTo(rows[0]);
  say(`Undone for ${counted(rows.length, "image")}.`);
}
