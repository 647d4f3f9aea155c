// The dialog that asks for a class or a keyword, with completion.

const MOST_COMPLETIONS = 200;
let asked = null;
let completions = [];
let highlighted = 0;

// Equal for names that differ only in case, width, spacing or a final period.
function loosely(name) {
  return name.normalize("NFKC").toLowerCase().replace(/[\s_-]+|\.+$/g, "");
}

// `known` maps names to what they are. `newKind` is absent where no new name may be given.
function askName(question, { known, newKind, refusal = () => "" }, take) {
  const offers = [...known].map(([name, kind]) => ({ name, kind, loose: loosely(name) }));
  asked = { offers, newKind, refusal, take };
  byId("question").textContent = question;
  byId("name").value = "";
  complete();
  byId("naming").showModal();
}

// Enter takes what was typed, and never a longer name that merely starts so.
function complete() {
  const typed = byId("name").value.trim().normalize();
  const loose = loosely(typed);
  const rank = (offer) => {
    if (offer.name.normalize() === typed) return 0;
    if (offer.loose === loose) return 1;
    return offer.loose.startsWith(loose) ? 2 : 3;
  };
  const found = asked.offers.filter((offer) => offer.loose.includes(loose));
  completions = found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_COMPLETIONS);
  let warning = "";
  if (typed && asked.newKind && !completions.some((offer) => rank(offer) === 0)) {
    const alike = completions.filter((offer) => rank(offer) === 1);
    warning = asked.refusal(typed);
    if (warning) completions = [];
    else completions.splice(alike.length, 0, { name: typed, kind: asked.newKind });
    if (alike.length) {
      warning ||= `“${typed}” differs from “${alike[0].name}” only in case or spacing.`;
    }
  }
  byId("name-warning").textContent = warning;
  byId("completions").replaceChildren(...completions.map(completionItem));
  highlight(typed ? 0 : -1);
}

function completionItem({ name, kind }, place) {
  const item = element("li", "", nameOf(name), element("small", "", kind));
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

function onNamingKey(event) {
  const act = {
    ArrowDown: () => highlight(highlighted + 1),
    ArrowUp: () => highlight(Math.max(highlighted - 1, 0)),
    Enter: () => takeCompletion(highlighted),
  }[event.key];
  // With Chinese or Japanese input, these keys first belong to the input method.
  if (!act || event.isComposing) return;
  event.preventDefault();
  act();
}
