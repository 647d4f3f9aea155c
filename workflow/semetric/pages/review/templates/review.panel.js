// The current image in full: its answer, the rivals, keywords and look-alikes.

// What the keys 1 to 9 do.
let numberedChoices = [];

function choiceButton({ name, probability }, { key, isOn, note, act }) {
  const button = element(
    "button",
    "choice",
    key && element("kbd", "", key),
    nameOf(name),
    note && element("small", "flag", note),
    element("small", "", percent(probability)),
  );
  button.ariaPressed = isOn;
  button.style.setProperty("--chance", percent(probability ?? 0));
  button.addEventListener("click", act);
  return button;
}

function numbered(act) {
  return { act, key: numberedChoices.length < 9 ? String(numberedChoices.push(act)) : "" };
}

function classChoices({ answer, rivals, suggested }) {
  const decided = decisions.get(current)?.label;
  const choice = ({ name }) => ({ isOn: name === decided, act: () => giveLabel(targets(), name) });
  const hint = review.is_audit ? "suggested" : "in the manifest";
  return [
    element("h3", "", review.is_audit ? "Label, and rivals" : "Answer, and rivals"),
    choiceButton(answer, choice(answer)),
    ...rivals.map((rival) => {
      const { isOn, act } = choice(rival);
      const note = rival.name === suggested && hint;
      return choiceButton(rival, { isOn, note, ...numbered(act) });
    }),
  ];
}

function keywordChoices({ keywords, keyword_choices: listed, suggested_keywords: suggested }) {
  const now = keywordsOf(current);
  const further = [...new Set([...now, ...(suggested ?? [])])]
    .filter((word) => !listed.some(({ name }) => name === word))
    .map((name) => ({ name, probability: null }));
  const buttons = [...listed, ...further].map((choice) => {
    const isOn = now.includes(choice.name);
    const act = () => switchKeyword(targets(), choice.name, !isOn);
    const had = keywords.includes(choice.name);
    const isDoubted = suggested && suggested.includes(choice.name) !== had;
    const note = isDoubted && (had ? "wrong?" : "missing?");
    return choiceButton(choice, { isOn, note, ...(hasClasses ? { act } : numbered(act)) });
  });
  return [element("h3", "", "Keywords"), ...buttons];
}

function lookAlikes(alikes) {
  const shown = alikes.map((alike) => {
    const made = element("div", "", pictureOf(alike), nameOf(alike.label));
    return Object.assign(made, { title: alike.id });
  });
  return [element("h3", "", "Training images that look alike"), element("div", "alikes", ...shown)];
}

function showPanel() {
  const shown = cases[current];
  const measure = `${review.is_audit ? "suspicion" : "novelty"} ${percent(shown.strangeness)}`;
  numberedChoices = [];
  byId("details").replaceChildren(
    pictureOf(shown),
    element(
      "p",
      "",
      shown.reason && element("span", "flag", `${shown.reason} `),
      shown.strangeness !== null && element("small", "", measure),
    ),
    ...(hasClasses ? classChoices(shown) : []),
    ...(hasKeywords ? keywordChoices(shown) : []),
    ...(shown.look_alikes.length ? lookAlikes(shown.look_alikes) : []),
    element("p", "", element("small", "", nameOf(shown.id))),
  );
  byId("scope").textContent = selection.size
    ? `${counted(selection.size, "image")} selected`
    : `Image ${current + 1}, in group ${groupOf[current] + 1} of ${groupRows.length}`;
  byId("progress").textContent = `${decisions.size} of ${cases.length} decided`;
  byId("undo").disabled = !undoSteps.length;
}
