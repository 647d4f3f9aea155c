// The groups of tiles, the current image and the ticks. A tile is filled once it nears view.

const FILLED_AROUND = 60; // before a jump, since tiles that grow would push the image out of view
const tiles = cases.map(() => element("div", "tile"));
const headings = [];
const selection = new Set();
let current = 0;

function buildGrid() {
  const nearView = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearView.unobserve(target);
        if (!target.firstChild) fillTile(Number(target.dataset.row));
      }
    },
    { rootMargin: "800px" },
  );
  tiles.forEach((tile, row) => {
    tile.dataset.row = row;
    tile.title = cases[row].id;
    nearView.observe(tile);
  });
  byId("groups").append(...groupRows.map(groupSection));
}

function commonestNames(rows) {
  const counts = new Map();
  for (const { answers, keywords } of rows.map((row) => cases[row])) {
    for (const name of answers.length ? [answers[0].value] : keywords) {
      if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 3);
  return joined(commonest.map(([name, count]) => element("span", "", nameOf(name), ` ×${count}`)));
}

function groupSection(rows, number) {
  const flagged = rows.filter((row) => cases[row].reasons.length).length;
  const { are_copies: areCopies } = review.groups[number];
  const title = element(
    "h2",
    "",
    areCopies ? `${rows.length} copies of one picture ` : `${counted(rows.length, "image")} `,
    flagged && element("span", "flag", `${flagged} ${flagWord}`),
  );
  headings[number] = element("div", "heading", title, byId("group-buttons").content.cloneNode(true));
  headings[number].dataset.group = number;
  return element(
    "section",
    "",
    headings[number],
    !isSample && element("small", "names", ...commonestNames(rows)),
    element("div", "tiles", ...rows.map((row) => tiles[row])),
  );
}

// Each button says how many images it would decide.
function redrawHeading(number) {
  const ticked = groupRows[number].some((row) => selection.has(row)) ? " ticked" : "";
  for (const button of headings[number].querySelectorAll("button:not([data-action=select])")) {
    const { action, verb = openQuestion ? `${columnOf(openQuestion)} for` : "Label" } = button.dataset;
    const count = groupTargets(number, action).length;
    const asks = action === "label" || action === "addKeyword" ? "…" : "";
    button.textContent = `${verb} ${count || "none"}${ticked}${asks}`;
    button.disabled = !count;
  }
}

function stateLine(row) {
  if (isDropped(row)) return ["✗ dropped"];
  if (isOpen(row) && decisions.has(row)) {
    const fields = questions.slice(1).filter((question) => !givenValue(row, question));
    const left = isAudit ? [] : [...missingParts(row), ...fields.map(columnOf)];
    return [left.length ? `to decide: ${left.join(", ")}` : "keywords edited"];
  }
  if (isOpen(row)) {
    const { value, choices = [], suggested } = cases[row].answers[0] ?? {};
    const hint = suggested ? [" → ", nameOf(suggested)] : [];
    return [value && percent(choices[0].probability), ...hint];
  }
  if (questions.length && !knownValues[0].has(valueOf(row, 0))) return ["✓ new class"];
  return [isAudit && stateOf(row) === "accepted" ? "✓ kept" : `✓ ${stateOf(row)}`];
}

function valueLine(row, question) {
  const name = nameOf(valueOf(row, question));
  const isUnsure = cases[row].answers[question].unsure && !givenValue(row, question);
  const mark = isUnsure && questions.length > 1 && element("span", "flag", " ?");
  if (!question) return element("div", "label", name, mark);
  return element("div", "", element("small", "", `${columnOf(question)} `), name, mark);
}

// Nothing is cut off, since a group's Accept stands for all that its tiles say.
function fillTile(row) {
  const box = Object.assign(element("input"), { type: "checkbox", tabIndex: -1 });
  box.ariaLabel = `Tick ${cases[row].id}`;
  box.checked = selection.has(row);
  const zoom = Object.assign(element("button", "zoom", "⤢"), { tabIndex: -1, ariaLabel: "Enlarge" });
  const words = joined(keywordsOf(row).map(nameOf));
  const parts = [
    tiles[row].firstChild ?? pictureOf(cases[row]),
    element("span", "tick", box),
    zoom,
    ...cases[row].reasons.map((reason) => element("div", "flag", reason)),
    ...questions.map((question) => valueLine(row, question)),
    hasKeywords && element("div", "keywords", ...(words.length ? words : ["no keywords"])),
    element("div", "state", ...stateLine(row)),
  ];
  // The picture stays, or the second click of a double click would find another element.
  if (!tiles[row].firstChild) tiles[row].append(parts[0]);
  while (parts[0].nextSibling) parts[0].nextSibling.remove();
  tiles[row].append(...parts.slice(1).filter(Boolean));
}

function redraw(rows) {
  const groups = new Set();
  for (const row of rows) {
    const state = decisions.has(row) && isOpen(row) ? "begun" : stateOf(row);
    const marks = [state, selection.has(row) && "selected", row === current && "current"];
    tiles[row].className = ["tile", ...marks].filter(Boolean).join(" ");
    if (tiles[row].firstChild) fillTile(row);
    groups.add(groupOf[row]);
  }
  groups.forEach(redrawHeading);
}

function moveTo(row, scrolls = true) {
  const before = current;
  current = Math.max(0, Math.min(row, cases.length - 1));
  redraw([before, current]);
  if (!scrolls) return;
  const around = allRows.slice(Math.max(current - FILLED_AROUND, 0), current + FILLED_AROUND);
  around.filter((near) => !tiles[near].firstChild).forEach(fillTile);
  tiles[current].scrollIntoView({ block: "nearest" });
}

function select(rows) {
  const before = [...selection];
  selection.clear();
  for (const row of rows) selection.add(row);
  redraw(new Set([...before, ...selection]));
}

// One unticks an image to spare it, so the next action must not fall on that very image.
function toggleSelected(row) {
  const wasTicked = selection.delete(row);
  if (!wasTicked) selection.add(row);
  const others = wasTicked ? groupRows[groupOf[row]].filter((near) => selection.has(near)) : [];
  moveTo(others.find((near) => near > row) ?? others.at(-1) ?? row, others.length > 0);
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
