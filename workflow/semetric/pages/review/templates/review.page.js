// The page's data.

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

const pictureOf = ({ id, path }) => picture(pictures.get(path), id);

function say(text, isWarning = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("warning", isWarning);
}
