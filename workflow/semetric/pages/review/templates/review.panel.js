// The current image in full: its answer, the rivals with examples, keywords and look-alikes.

const MOST_EXAMPLES = 3;
// What the keys 1 to 9 do.
let numberedChoices = [];

function exampleButton(example, ...caption) {
  const button = buttonFor(() => compareWith(example), "example", pictureOf(example), ...caption);
  return Object.assign(button, { title: example.id, tabIndex: isLarge ? 0 : -1 });
}

function option({ name, probability }, examples, { isOn, note, act, isNumbered }) {
  const key = isNumbered && numberedChoices.length < 9 && String(numberedChoices.push(act));
  const button = buttonFor(
    act,
    "choice",
    key && element("kbd", "", key),
    element("span", "", nameOf(name), note && element("small", "flag", ` ${note}`)),
    element("small", "", percent(probability)),
  );
  button.ariaPressed = isOn;
  button.style.setProperty("--chance", percent(probability ?? 0));
  const shown = examples.filter(hasPicture).map((example) => exampleButton({ ...example, label: name }));
  return element("div", "option", button, element("div", "examples", ...shown));
}

// The values given on this page, in the order of their first use, each with its rows.
function givenValues(question) {
  const rowsOf = new Map();
  for (const row of decisions.keys()) {
    const name = !isDropped(row) && givenValue(row, question);
    if (name) (rowsOf.get(name) ?? rowsOf.set(name, []).get(name)).push(row);
  }
  return rowsOf;
}

// Training images or, for a name that the model lacks, images that were given it here.
function examplesOf(name, question, given) {
  const trained = examplesAt(knownValues[question].get(name)?.examples ?? []);
  const others = (given.get(name) ?? []).filter((row) => row !== current);
  return trained.length ? trained : others.slice(0, MOST_EXAMPLES).map((row) => cases[row]);
}

function valueOptions(question) {
  const { value, choices, suggested } = cases[current].answers[question];
  const [decided, given] = [givenValue(current, question), givenValues(question)];
  const further = review.kind === "unlabelled" ? [...given.keys()] : [];
  const offered = new Map(further.map((name) => [name, { name, probability: null }]));
  for (const choice of choices) offered.set(choice.name, choice);
  const isTyped = decided && !offered.has(decided);
  const typed = isTyped ? [{ name: decided, probability: null }] : [];
  const options = [...typed, ...offered.values()].map((choice) => {
    const { name, examples = [] } = choice;
    const notes = [
      name === suggested && (isAudit ? "suggested" : "in the manifest"),
      isTyped && name === decided && (knownValues[question].has(name) ? "typed" : "typed, new"),
    ];
    return option(choice, examples.length ? examplesAt(examples) : examplesOf(name, question, given), {
      isOn: name === decided,
      note: notes.find(Boolean),
      act: () => giveValue(targets(), question, name),
      isNumbered: name !== value && offered.has(name),
    });
  });
  const titles = { audit: "Its own, then rivals", unlabelled: "Labels so far" };
  const title = titles[review.kind] ?? "The answer, then rivals";
  return options.length ? [element("h2", "", `${title}, with examples`), ...options] : [];
}

function openTo(question) {
  openQuestion = question;
  groupRows.forEach((_, number) => redrawHeading(number));
}

function questionTabs() {
  const tabs = questions.map((question) => {
    const isGiven = givenValue(current, question);
    const mark = isGiven ? " ✓" : cases[current].answers[question].unsure && " ?";
    const name = element("small", "", `${columnOf(question)} `);
    const tab = buttonFor(() => openTo(question), "", name, nameOf(valueOf(current, question)), mark);
    return Object.assign(tab, { ariaPressed: question === openQuestion });
  });
  return element("div", "tabs", ...tabs, element("kbd", "", "F"));
}

function keywordOptions({ keywords, keyword_choices: listed, suggested_keywords: suggested }) {
  const now = keywordsOf(current);
  const further = [...new Set([...now, ...(suggested ?? [])])]
    .filter((word) => !listed.some(({ name }) => name === word))
    .map((name) => ({ name, probability: null, examples: [] }));
  const options = [...listed, ...further].map((choice) => {
    const [isOn, had] = [now, keywords].map((words) => words.includes(choice.name));
    const isDoubted = suggested && suggested.includes(choice.name) !== had;
    return option(choice, examplesAt(choice.examples), {
      isOn,
      note: isDoubted && (had ? "wrong?" : "missing?"),
      act: () => switchKeyword(targets(), choice.name, !isOn),
      isNumbered: !questions.length,
    });
  });
  return [element("h2", "", "Keywords"), ...options];
}

// Above the options, so that all that Accept stands for is in view however far those run.
function keywordLine() {
  const words = joined(keywordsOf(current).map(nameOf));
  return element("p", "keywords", element("small", "", "keywords "), ...(words.length ? words : ["none"]));
}

function lookAlikes(alikes) {
  const shown = alikes.map((alike) => exampleButton(alike, nameOf(alike.label)));
  return [element("h2", "", "Training images that look alike"), element("div", "alikes", ...shown)];
}

function shownFigures(shown) {
  const measure = `${isAudit ? "suspicion" : "novelty"} ${percent(shown.strangeness)} `;
  const caption = [
    isDropped(current) && element("b", "gone", "dropped "),
    ...shown.reasons.map((reason) => element("span", "flag", `${reason} `)),
    shown.strangeness !== null && element("small", "", measure),
  ];
  if (isLarge) return largeFigures(...caption);
  const frame = buttonFor(() => setLarge(true), "frame", pictureOf(shown));
  Object.assign(frame, { tabIndex: -1, ariaLabel: `Enlarge ${shown.id}` });
  const name = element("small", "file", nameOf(shown.id));
  return [element("figure", "", frame, element("figcaption", "", ...caption, name))];
}

function scopeText(rows) {
  if (rows.length > 1) return `${rows.length} ticked images`;
  const others = selection.size - Number(selection.has(current));
  if (others) return `Image ${current + 1} alone, not the ${others} ticked`;
  if (isSample) return `Image ${current + 1} of ${cases.length}`;
  return `Image ${current + 1}, in group ${groupOf[current] + 1} of ${groupRows.length}`;
}

// The keyboard keeps its place although the buttons are made anew.
function replaceChoices(parts) {
  const buttons = () => [...byId("choices").querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  byId("choices").replaceChildren(...parts.filter(Boolean));
  buttons()[focused]?.focus({ preventScroll: true });
  if (byId("choices").dataset.row !== String(current)) byId("choices").scrollTop = 0;
  byId("choices").dataset.row = current;
}

function showPanel() {
  const [shown, rows] = [cases[current], targets()];
  numberedChoices = [];
  byId("shown").replaceChildren(...shownFigures(shown).filter(Boolean));
  replaceChoices([
    rows.length > 1 && stripOf(rows),
    questions.length > 1 && questionTabs(),
    hasKeywords && keywordLine(),
    ...(questions.length ? valueOptions(openQuestion) : []),
    ...(hasKeywords ? keywordOptions(shown) : []),
    ...(shown.look_alikes.length ? lookAlikes(examplesAt(shown.look_alikes)) : []),
  ]);
  const part = (selector) => byId("actions").querySelector(selector);
  if (questions.length) {
    part("[data-action=label] span").textContent = `${openQuestion ? columnOf(openQuestion) : "Label"}…`;
  }
  part("[data-action=keepCopy]").hidden = !review.groups[groupOf[current]].are_copies;
  byId("scope").textContent = scopeText(rows);
  byId("zoom").firstChild.textContent = isLarge ? "Back" : "Enlarge";
  showGuide();
}
