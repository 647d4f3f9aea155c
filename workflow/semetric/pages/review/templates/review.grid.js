// The groups of tiles, the current image and the selection. A tile is filled once it nears view.

const tiles = cases.map(() => element("div", "tile"));
const selection = new Set();
let current = 0;

function buildGrid() {
  const nearView = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearView.unobserve(target);
        fillTile(Number(target.dataset.row));
      }
    },
    { rootMargin: "800px" },
  );
  tiles.forEach((tile, row) => {
    tile.dataset.row = row;
    tile.title = cases[row].id;
    nearView.observe(tile);
  });
  byId("groups").classList.toggle("tagged", hasClasses && hasKeywords);
  byId("groups").classList.toggle("audit", review.is_audit);
  byId("groups").append(...groupRows.map(groupSection));
}

function groupSection(rows, number) {
  const counts = new Map();
  for (const { answer, keywords } of review.groups[number]) {
    for (const name of answer ? [answer.name] : keywords) {
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
  const flagged = rows.filter((row) => cases[row].reason).length;
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 3);
  const title = element(
    "h2",
    "",
    `${counted(rows.length, "image")} `,
    flagged && element("span", "flag", `${flagged} ${review.is_audit ? "flagged" : "unknown"} `),
    element("small", "", ...commonest.flatMap(([name, count], place) => {
      return [place && ", ", element("bdi", "", name), ` ×${count}`];
    })),
  );
  const heading = element("div", "heading", title, byId("group-buttons").content.cloneNode(true));
  heading.dataset.group = number;
  return element("section", "", heading, element("div", "tiles", ...rows.map((row) => tiles[row])));
}

function stateLine(row) {
  const { answer, suggested } = cases[row];
  if (isDropped(row)) return ["✗ dropped"];
  if (isOpen(row)) {
    const hint = suggested ? [" → ", nameOf(suggested)] : [];
    return [decisions.has(row) && "✓ keywords; ", answer && percent(answer.probability), ...hint];
  }
  if (hasClasses && !knownClasses.has(labelOf(row))) return ["✓ new class"];
  return [review.is_audit && stateOf(row) === "accepted" ? "✓ kept" : `✓ ${stateOf(row)}`];
}

function fillTile(row) {
  const box = Object.assign(element("input"), { type: "checkbox", tabIndex: -1 });
  box.ariaLabel = "Select";
  box.checked = selection.has(row);
  const words = keywordsOf(row).flatMap((word, place) => [place && ", ", nameOf(word)]);
  const parts = [
    tiles[row].firstChild ?? pictureOf(cases[row]),
    box,
    cases[row].reason && element("span", "flag", cases[row].reason),
    hasClasses && element("div", "lines label", nameOf(labelOf(row))),
    hasKeywords && element("div", "lines", ...(words.length ? words : ["no keywords"])),
    element("div", "lines state", ...stateLine(row)),
  ];
  tiles[row].replaceChildren(...parts.filter(Boolean));
}

function redraw(rows) {
  for (const row of rows) {
    const marks = [stateOf(row), selection.has(row) && "selected", row === current && "current"];
    tiles[row].className = ["tile", ...marks].filter(Boolean).join(" ");
    if (tiles[row].firstChild) fillTile(row);
  }
}

function moveTo(row, scrolls = true) {
  const before = current;
  current = Math.max(0, Math.min(row, cases.length - 1));
  redraw([before, current]);
  if (scrolls) tiles[current].scrollIntoView({ block: "nearest" });
}

function select(rows) {
  const before = [...selection];
  selection.clear();
  for (const row of rows) selection.add(row);
  redraw(new Set([...before, ...selection]));
}

function toggleSelected(row) {
  if (!selection.delete(row)) selection.add(row);
  redraw([row]);
}

// The image straight above (-1) or below (1), across groups whose last lines are short.
function rowBeside(direction) {
  const from = tiles[current].getBoundingClientRect();
  let best = current;
  let line = null;
  for (let row = current + direction; tiles[row]; row += direction) {
    const { top, left } = tiles[row].getBoundingClientRect();
    if (top === from.top) continue;
    if (top !== (line ??= top)) break;
    best = row;
    if (direction * (left - from.left) >= 0) break;
  }
  return best;
}
