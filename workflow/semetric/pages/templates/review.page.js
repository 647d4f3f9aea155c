// The page's data, and helpers. Names only ever enter the document as text nodes.

const byId = (id) => document.getElementById(id);
const review = JSON.parse(byId("data").textContent);
const pictures = new Map(Object.entries(review.pictures));
const cases = review.groups.flat();
const knownClasses = new Set(review.classes);
const hasClasses = review.classes.length > 0;
const hasKeywords = review.keywords.length > 0;

// An image is known by its row in `cases`.
const groupOf = review.groups.flatMap((group, number) => group.map(() => number));
const groupRows = review.groups.map(() => []);
groupOf.forEach((number, row) => groupRows[number].push(row));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

// Isolated, so that Hebrew or Arabic cannot reorder the text around it.
function nameOf(text) {
  const made = element("bdi");
  for (const part of text.split(/(?<=[_/])/)) made.append(part, element("wbr"));
  return made;
}

function pictureOf({ id, path }) {
  if (!pictures.has(path)) return element("div", "picture", nameOf(id));
  return Object.assign(element("img", "picture"), { src: pictures.get(path), alt: id });
}

const percent = (share) => (share === null ? "" : `${Math.round(100 * share)}%`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function say(text, isWarning = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("warning", isWarning);
}
