// Keyboard and pointer, and the start.

const ACTION_KEYS = {
  a: "accept",
  l: "label",
  d: "drop",
  x: "reset",
  k: "addKeyword",
  r: "removeKeyword",
};
const toGroup = (step) => moveTo(groupRows[groupOf[current] + step]?.[0] ?? current);
const OTHER_KEYS = {
  arrowleft: () => moveTo(current - 1),
  arrowright: () => moveTo(current + 1),
  arrowup: () => moveTo(rowBeside(-1)),
  arrowdown: () => moveTo(rowBeside(1)),
  n: () => toGroup(1),
  p: () => toGroup(-1),
  " ": () => toggleSelected(current),
  g: () => select(groupTargets(groupOf[current])),
  escape: () => select([]),
  u: undo,
  s: save,
};

function commandFor(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return !event.shiftKey && { z: undo, s: save }[key];
  if (event.altKey || (key === " " && event.target.matches("button, summary"))) return null;
  if (/^[1-9]$/.test(key)) return numberedChoices[key - 1];
  if (!ACTION_KEYS[key]) return OTHER_KEYS[key];
  const group = groupOf[current];
  const ofGroup = () => (ACTION_KEYS[key] === "reset" ? groupRows[group] : groupTargets(group));
  return () => actions[ACTION_KEYS[key]](event.shiftKey ? ofGroup() : targets());
}

function onKey(event) {
  const command = !event.defaultPrevented && !byId("naming").open && commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
  showPanel();
}

function onTileClick(event, row) {
  if (event.shiftKey) {
    const range = [...cases.keys()].slice(Math.min(row, current), Math.max(row, current) + 1);
    select([...selection, ...range]);
  } else if (event.ctrlKey || event.metaKey || event.target.matches("input")) toggleSelected(row);
  else select([]);
  moveTo(row, false);
}

function onClick(event) {
  // A clicked button that kept the focus would take the space bar for itself.
  if (event.detail) event.target.closest("button, summary")?.blur();
  const tile = event.target.closest(".tile");
  const action = event.target.closest("[data-action]")?.dataset.action;
  const group = event.target.closest("[data-group]")?.dataset.group;
  if (tile) onTileClick(event, Number(tile.dataset.row));
  else if (action) actions[action](group ? groupTargets(Number(group)) : targets());
  else return;
  showPanel();
}

function showStored() {
  restore();
  redraw(cases.keys());
  showPanel();
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
byId("undo").addEventListener("click", undo);
byId("save").addEventListener("click", save);
byId("name").addEventListener("input", complete);
byId("name").addEventListener("keydown", onNamingKey);
byId("cancel").addEventListener("click", () => byId("naming").close());
// The same page in another tab would otherwise overwrite this one's work.
addEventListener("storage", (event) => event.key === STORAGE_KEY && showStored());

buildGrid();
showStored();
if (decisions.size) {
  moveTo(cases.findIndex((_, row) => isOpen(row)));
  say(`Restored ${counted(decisions.size, "decision")}.`);
  showPanel();
}
