// Sorting a table by a column, and finding its rows.

const collator = new Intl.Collator(undefined, { numeric: true });

// Numbers start with the largest and names with the first. Blank cells stay last.
function sortBy(heading) {
  const isNumber = heading.classList.contains("number");
  const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = descends ? "descending" : "ascending";
  const compare = isNumber ? (a, b) => a - b : collator.compare;
  const isBlank = (value) => value === "" || Number.isNaN(value);
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent.trim();
    return [isNumber ? parseFloat(text) : text, row];
  });
  keyed.sort(([a], [b]) => isBlank(a) - isBlank(b) || (descends ? compare(b, a) : compare(a, b)));
  body.append(...keyed.map(([, row]) => row));
}

function findRows(field) {
  const wanted = field.value.trim().toLowerCase();
  for (const row of field.nextElementSibling.querySelector("tbody").rows) {
    const names = [...row.querySelectorAll("th, .text")].map((cell) => cell.textContent);
    row.hidden = !names.join(" ").toLowerCase().includes(wanted);
  }
}

for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}
for (const field of document.querySelectorAll(".find")) {
  field.addEventListener("input", () => findRows(field));
}

