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
const MOVING_KEYS = {
  arrowleft: () => moveTo(current - 1),
  arrowright: () => moveTo(current + 1),
  arrowup: () => moveTo(isLarge ? current - 1 : rowBeside(-1)),
  arrowdown: () => moveTo(isLarge ? current + 1 : rowBeside(1)),
  n: () => toGroup(1),
  p: () => toGroup(-1),
  j: toSkipped,
};
const OTHER_KEYS = {
  " ": () => toggleSelected(current),
  g: () => actOnGroup(groupOf[current], "select"),
  escape: () => (isLarge ? setLarge(false) : select([])),
  z: () => setLarge(!isLarge),
  enter: () => setLarge(!isLarge),
  f: () => questions.length > 1 && openTo((openQuestion + 1) % questions.length),
  c: actions.keepCopy,
  u: undo,
  s: save,
};
const DOUBLE_TAP_MS = 350;
let lastKey = "";
let lastTap = -Infinity;

function commandFor(event) {
  const key = event.key.toLowerCase();
  const isForElement = [" ", "enter"].includes(key) && event.target.matches("button, summary");
  if (event.ctrlKey || event.metaKey) return !event.shiftKey && { z: undo, s: save }[key];
  if (event.altKey || isForElement) return null;
  if (/^[1-9]$/.test(key)) return numberedChoices[key - 1];
  const action = ACTION_KEYS[key];
  if (!action) return MOVING_KEYS[key] ?? OTHER_KEYS[key];
  return () => (event.shiftKey ? actOnGroup(groupOf[current], action) : actions[action](targets()));
}

// A held key may move. It must not decide images unseen, or type into the dialog that it opened.
function stopHeldKey(event) {
  if (!event.repeat) return void (lastKey = "");
  const key = event.key.toLowerCase();
  const hasActed = key === lastKey || key === "enter" || (key === " " && !byId("naming").open);
  if (!hasActed || MOVING_KEYS[key]) return;
  event.preventDefault();
  event.stopPropagation();
}

function onKey(event) {
  const command = !event.defaultPrevented && !byId("naming").open && commandFor(event);
  if (!command) return;
  event.preventDefault();
  lastKey = event.key.toLowerCase();
  command();
  showPanel();
}

// By its second click the page has moved on. Not every phone counts the taps of a double tap.
function stopSecondClick(event) {
  const isOnButton = event.target.closest("button:not(.step), [role=option]");
  const isSecondTap = event.pointerType === "touch" && event.timeStamp - lastTap < DOUBLE_TAP_MS;
  const isSecond = event.detail > 1 || isSecondTap;
  if (!isSecond) lastTap = isOnButton ? event.timeStamp : -Infinity;
  else if (lastTap > -Infinity) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function onTileClick(event, row) {
  const isTicking = event.ctrlKey || event.metaKey || event.target.closest(".tick");
  if (event.shiftKey) {
    const range = allRows.slice(Math.min(row, current), Math.max(row, current) + 1);
    select([...selection, ...range]);
  } else if (isTicking) return toggleSelected(row);
  else if (event.target.matches(".zoom") || event.detail === 2) setLarge(true);
  else select([]);
  moveTo(row, false);
}

function onClick(event) {
  const button = event.target.closest("button, summary");
  // A clicked button that kept the focus would take the space bar for itself.
  if (event.detail) button?.blur();
  const tile = event.target.closest(".tile");
  const { action, step } = button?.dataset ?? {};
  const group = event.target.closest("[data-group]")?.dataset.group;
  if (tile) onTileClick(event, Number(tile.dataset.row));
  else if (step) moveTo(current + Number(step));
  else if (action && group) actOnGroup(Number(group), action);
  else if (action) actions[action](targets());
  if (tile || button) showPanel();
}

function showStored() {
  restore();
  redraw(allRows);
  showPanel();
}

function start() {
  document.addEventListener("keydown", stopHeldKey, { capture: true });
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", stopSecondClick, { capture: true });
  document.addEventListener("click", onClick);
  byId("undo").addEventListener("click", undo);
  byId("save").addEventListener("click", save);
  byId("zoom").addEventListener("click", OTHER_KEYS.z);
  byId("skipped").addEventListener("click", toSkipped);
  byId("name").addEventListener("input", complete);
  byId("name").addEventListener("keydown", onNamingKey);
  byId("cancel").addEventListener("click", () => byId("naming").close());
  // The same page in another tab would otherwise overwrite this one's work.
  addEventListener("storage", (event) => event.key === STORAGE_KEY && showStored());
  addEventListener("beforeunload", (event) => {
    if (!isStored && !isSaved && decisions.size) event.preventDefault();
  });

  buildGrid();
  showStored();
  if (!decisions.size) return;
  moveTo(allRows.findIndex(isOpen));
  say(`Restored ${counted(decisions.size, "decision")}.`);
  showPanel();
}

if (cases.length) start();
else byId("undo").hidden = byId("save").hidden = true;
