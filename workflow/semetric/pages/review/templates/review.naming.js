// The dialog that asks for a class, a field's value or a keyword, with completion.

const MOST_COMPLETIONS = 200;
const SHORTEST_MISTYPED = 4;
// How a known name relates to what was typed, the closest first.
const [SAME, RESPELT, BEGINNING, PART, MISTYPED, UNRELATED] = [0, 1, 2, 3, 4, 5];
let asked = null;
let completions = [];
let highlighted = 0;

// Equal for names that differ only in case, accents, width, spacing or a final period.
function loosely(name) {
  return name.normalize("NFKD").toLowerCase().replace(/[\s_\u0300-\u036f-]+|\.+$/g, "");
}

// By one letter that is wrong, missing, added or swapped with the next.
function isOneSlipApart(a, b) {
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  const agreeAfter = (inA, inB) => a.slice(start + inA) === b.slice(start + inB);
  const isSwap = a[start] === b[start + 1] && a[start + 1] === b[start] && agreeAfter(2, 2);
  return isSwap || agreeAfter(1, 1) || agreeAfter(0, 1) || agreeAfter(1, 0);
}

function relationOf(offer, typed, loose) {
  if (offer.name.normalize() === typed) return SAME;
  if (offer.loose === loose) return RESPELT;
  if (offer.loose.startsWith(loose)) return BEGINNING;
  if (offer.loose.includes(loose)) return PART;
  const isSlip = loose.length >= SHORTEST_MISTYPED && isOneSlipApart(offer.loose, loose);
  return isSlip ? MISTYPED : UNRELATED;
}

// `known` maps names to what they are. `newKind` is absent where no new name may be given.
function askName(what, rows, { known, newKind, refusal = () => "", exampleOf = () => null }, take) {
  const offers = [...known].map(([name, kind]) => ({ name, kind, loose: loosely(name) }));
  asked = { offers, newKind, refusal, exampleOf, take };
  byId("question").textContent = `${what} ${counted(rows.length, "image")}`;
  byId("named").replaceChildren(stripOf(rows));
  byId("name").value = "";
  complete();
  byId("naming").showModal();
}

// Where the text may mean a known name or a new one, neither is chosen for the reader.
function complete() {
  const typed = byId("name").value.trim().normalize();
  const loose = loosely(typed);
  completions = asked.offers
    .map((offer) => ({ ...offer, relation: relationOf(offer, typed, loose) }))
    .filter(({ relation }) => relation !== UNRELATED)
    .sort((a, b) => a.relation - b.relation)
    .slice(0, MOST_COMPLETIONS);
  const [closest] = completions;
  let [warning, isClear] = ["", Boolean(typed)];
  if (typed && asked.newKind && closest?.relation !== SAME) {
    if (closest?.relation === RESPELT) {
      warning = `“${typed}” differs from “${closest.name}” only in case or spacing.`;
    } else if (closest) {
      warning = `“${typed}” is close to “${closest.name}”. Choose below, or press Shift+Enter for a ${asked.newKind}.`;
      isClear = false;
    }
    if (asked.refusal(typed)) [warning, completions] = [asked.refusal(typed), []];
    else completions.splice(1, 0, { name: typed, kind: asked.newKind, isNew: true });
  }
  byId("name-warning").textContent = warning;
  byId("completions").replaceChildren(...completions.map(completionItem));
  highlight(isClear ? 0 : -1);
}

function completionItem({ name, kind }, place) {
  const example = asked.exampleOf(name);
  const shown = example && Object.assign(pictureOf(example), { alt: "" });
  const item = element("li", "", nameOf(name), element("small", "", kind), shown);
  item.addEventListener("click", () => takeCompletion(place));
  return Object.assign(item, { id: `completion-${place}`, role: "option" });
}

function highlight(place) {
  highlighted = Math.min(place, completions.length - 1);
  const items = [...byId("completions").children];
  items.forEach((item, own) => (item.ariaSelected = own === highlighted));
  items[highlighted]?.scrollIntoView({ block: "nearest" });
  byId("name").setAttribute("aria-activedescendant", items[highlighted]?.id ?? "");
}

function takeCompletion(place) {
  if (!completions[place]) return;
  byId("naming").close();
  byId("name").blur();
  asked.take(completions[place].name);
}

// With nothing chosen, a first Enter chooses the closest name, and only a second takes it.
function onEnter({ shiftKey }) {
  const newPlace = completions.findIndex(({ isNew }) => isNew);
  if (shiftKey && newPlace >= 0) takeCompletion(newPlace);
  else if (highlighted >= 0) takeCompletion(highlighted);
  else if (newPlace >= 0) highlight(0);
}

function onNamingKey(event) {
  const act = {
    ArrowDown: () => highlight(highlighted + 1),
    ArrowUp: () => highlight(Math.max(highlighted - 1, 0)),
    Enter: onEnter,
  }[event.key];
  // With Chinese or Japanese input, these keys first belong to the input method.
  if (!act || event.isComposing) return;
  event.preventDefault();
  act(event);
}
