// The page's data.

const review = JSON.parse(byId("data").textContent);
const pictures = new Map(Object.entries(review.pictures));
const cases = review.groups.flatMap((group) => group.cases);
const isAudit = review.kind === "audit";
const isSample = review.kind === "sample";
const flagWord = isAudit ? "flagged" : "unknown";
const hasKeywords = review.keywords.length > 0;

// A question is known by its number: 0 for the label, and then the fields.
const questions = review.questions.map((_, question) => question);
const knownValues = review.questions.map(({ choices }) => {
  return new Map(choices.map((choice) => [choice.name, choice]));
});
const columnOf = (question) => review.questions[question].column;
// The one that the L key and the numbers answer.
let openQuestion = 0;

// An image is known by its row in `cases`.
const allRows = [...cases.keys()];
const groupOf = review.groups.flatMap((group, number) => group.cases.map(() => number));
const groupRows = review.groups.map(() => []);
groupOf.forEach((number, row) => groupRows[number].push(row));

const pictureOf = ({ id, path }) => picture(pictures.get(path), id);
const examplesAt = (places) => places.map((place) => review.examples[place]);
const hasPicture = ({ path }) => pictures.has(path);
const joined = (nodes) => nodes.flatMap((node, place) => [place && ", ", node]);

const MOST_IN_A_STRIP = 60;

// Small pictures of the images that an action is about to decide.
function stripOf(rows) {
  const more = rows.length - MOST_IN_A_STRIP;
  const shown = rows.slice(0, MOST_IN_A_STRIP).map((row) => pictureOf(cases[row]));
  const strip = element("div", "strip", ...shown, more > 0 && element("small", "", `and ${more} more`));
  return Object.assign(strip, { tabIndex: 0 });
}

function buttonFor(act, className, ...children) {
  const button = element("button", className, ...children);
  button.addEventListener("click", act);
  return button;
}

function say(text, isWarning = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("warning", isWarning);
}
