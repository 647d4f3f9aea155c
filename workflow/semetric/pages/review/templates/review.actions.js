// What can be done to images. Each action takes the rows that it is for.

const targets = () => (selection.size ? [...selection].sort((a, b) => a - b) : [current]);

// The odd ones out are dealt with first, and naming their group must not overrule that.
function groupTargets(number) {
  const rows = groupRows[number];
  const kept = rows.filter((row) => !isDropped(row));
  return [rows.filter(isOpen), kept, rows].find((some) => some.length);
}

function apply(rows, decisionFor, what, { movesOn = true } = {}) {
  decide(rows, decisionFor);
  redraw(rows);
  if (movesOn) {
    select([]);
    const next = cases.findIndex((_, row) => row > rows[0] && isOpen(row));
    moveTo(next < 0 ? rows.at(-1) : next);
  }
  say(`${counted(rows.length, "image")}: ${what}.`);
  showPanel();
}

function giveLabel(rows, label) {
  apply(rows, (row) => ({ label, keywords: keywordsOf(row) }), `labelled “${label}”`);
}

function switchKeyword(rows, word, isOn) {
  const decisionFor = (row) => ({
    label: decisions.get(row)?.label ?? "",
    keywords: [...keywordsOf(row).filter((other) => other !== word), ...(isOn ? [word] : [])],
  });
  apply(rows, decisionFor, `${isOn ? "added" : "removed"} “${word}”`, { movesOn: false });
}

// The model's names, those given on this page, then the rest of the taxonomy.
function vocabulary(kind, own, given) {
  const known = new Map(own.map((name) => [name, kind]));
  for (const name of given) if (name && !known.has(name)) known.set(name, `new ${kind}`);
  for (const name of review.concepts) if (!known.has(name)) known.set(name, "in the taxonomy");
  return { known, newKind: `new ${kind}` };
}

const actions = {
  accept(rows) {
    const decisionFor = (row) => ({ label: labelOf(row), keywords: keywordsOf(row) });
    apply(rows, decisionFor, review.is_audit ? "kept" : "accepted");
  },
  drop: (rows) => apply(rows, () => ({ dropped: true }), "dropped"),
  reset: (rows) => apply(rows, () => null, "undecided", { movesOn: false }),
  select(rows) {
    select(rows);
    moveTo(rows[0], false);
  },
  label(rows) {
    if (!hasClasses) return;
    const names = vocabulary("class", review.classes, [...decisions.keys()].map(labelOf));
    askName(`Label for ${counted(rows.length, "image")}`, names, (name) => giveLabel(rows, name));
  },
  addKeyword(rows) {
    if (!hasKeywords) return;
    const names = vocabulary("keyword", review.keywords, [...decisions.keys()].flatMap(keywordsOf));
    names.refusal = (word) => (word.includes("|") ? "A keyword cannot hold “|”." : "");
    const question = `Keyword to add to ${counted(rows.length, "image")}`;
    askName(question, names, (word) => switchKeyword(rows, word, true));
  },
  removeKeyword(rows) {
    if (!hasKeywords) return;
    const known = new Map(rows.flatMap(keywordsOf).map((word) => [word, "keyword"]));
    const question = `Keyword to remove from ${counted(rows.length, "image")}`;
    askName(question, { known }, (word) => {
      switchKeyword(rows.filter((row) => keywordsOf(row).includes(word)), word, false);
    });
  },
};

function undo() {
  const rows = undoDecision();
  if (!rows.length) return;
  redraw(rows);
  moveTo(rows[0]);
  say(`Undone for ${counted(rows.length, "image")}.`);
  showPanel();
}
