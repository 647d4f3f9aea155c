// The large view: the panel over the whole page, with the original file where it can be reached.

const originals = new Map(Object.entries(JSON.parse(byId("originals").textContent)));
const MOST_SKEW = 0.05; // between the proportions of a file and of its copy in the page
let isLarge = false;
// The example that stands beside the image, and the row that it was chosen for.
let compared = null;

function setLarge(large) {
  isLarge = large;
  compared = null;
  document.body.classList.toggle("large", large);
  document.querySelector("main").inert = large;
  if (!large) moveTo(current);
}

function compareWith(example) {
  const isShown = compared?.row === current && compared.example === example;
  setLarge(true);
  compared = isShown ? null : { row: current, example };
}

// A file of another size is not this picture. One of another shape was turned by other rules.
async function originalOf(path, copy) {
  const { addresses = [], pixels } = originals.get(path) ?? {};
  const shape = (image) => Math.log(image.naturalWidth / image.naturalHeight);
  for (const address of addresses) {
    const file = picture(address, copy.alt);
    try {
      await Promise.all([file.decode(), copy.decode()]);
    } catch {
      continue;
    }
    const isWhole = file.naturalWidth * file.naturalHeight === pixels;
    if (isWhole && Math.abs(shape(file) - shape(copy)) < MOST_SKEW) return file;
  }
  return null;
}

// A click magnifies the picture where it was clicked, and another undoes that.
function magnify({ currentTarget: frame, clientX, clientY }) {
  const { left, top, width, height } = frame.getBoundingClientRect();
  frame.classList.toggle("magnified");
  frame.scrollLeft = ((clientX - left) / width) * frame.scrollWidth - width / 2;
  frame.scrollTop = ((clientY - top) / height) * frame.scrollHeight - height / 2;
}

function largeFigure(image, ...caption) {
  const copy = pictureOf(image);
  const source = element("small");
  const frame = Object.assign(element("div", "frame", copy), { tabIndex: 0 });
  frame.addEventListener("click", magnify);
  if (hasPicture(image)) {
    originalOf(image.path, copy).then((file) => {
      if (file) copy.replaceWith(file);
      source.textContent = file ? " · the original file" : " · the page's own copy";
    });
  }
  const name = element("small", "file", nameOf(image.id));
  return element("figure", "", frame, element("figcaption", "", ...caption, name, source));
}

function largeFigures(...caption) {
  const { example } = compared?.row === current ? compared : {};
  const label = example && element("b", "", "Example: ", nameOf(example.label), " ");
  return [largeFigure(cases[current], ...caption), example && largeFigure(example, label)];
}
