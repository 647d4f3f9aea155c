// Picking lines out by their legend, and the way from a confusion matrix to its images.

function pick(button) {
  button.ariaPressed = button.ariaPressed !== "true";
  const figure = button.closest("figure");
  const pressed = [...figure.querySelectorAll("[aria-pressed=true]")];
  const picked = new Set(pressed.map((key) => key.dataset.picks));
  for (const mark of figure.querySelectorAll("[data-key]")) {
    mark.classList.toggle("faded", picked.size > 0 && !picked.has(mark.dataset.key));
  }
}

function explorable(figure) {
  const section = figure.closest("section");
  const { labels, cells } = dataIn(figure);
  const counts = new Map(cells.map(([truth, answer, count]) => [`${truth} ${answer}`, count]));

  for (const chart of figure.querySelectorAll(".panels svg")) {
    const square = chart.querySelector(".cells");
    const order = JSON.parse(square.dataset.order);
    const within = (place) => Math.max(0, Math.min(Math.floor(place), order.length - 1));
    const countAt = (row, column) => counts.get(`${order[row]} ${order[column]}`) ?? 0;
    const [left, top, side] = ["x", "y", "width"].map((name) => Number(square.getAttribute(name)));
    const size = side / order.length;
    const cursor = document.createElementNS(chart.namespaceURI, "path");
    Object.assign(cursor.style, { fill: "none", stroke: "var(--wrong)", strokeWidth: 2, pointerEvents: "none" });
    chart.append(cursor);
    let [row, column] = [0, 0];

    const moveTo = (...place) => {
      [row, column] = place.map(within);
      cursor.setAttribute("d", `M${left + column * size} ${top + row * size}h${size}v${size}h${-size}z`);
      const [truth, answer] = [row, column].map((at) => nameOf(labels[order[at]]));
      const images = counted(countAt(row, column), "image");
      figure.querySelector(".readout").replaceChildren(truth, " taken for ", answer, `: ${images}`);
    };
    const open = () => {
      if (!countAt(row, column)) return;
      location.hash = `${section.id}/images?truth=${order[row]}&answer=${order[column]}`;
    };
    const point = (event) => {
      const box = square.getBoundingClientRect();
      moveTo((event.clientY - box.top) / size, (event.clientX - box.left) / size);
    };

    square.addEventListener("pointermove", point);
    square.addEventListener("click", (event) => {
      point(event);
      open();
    });
    Object.assign(chart, { tabIndex: 0, role: "application" });
    chart.addEventListener("keydown", (event) => {
      const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
      if (event.altKey || !(step || event.key === "Enter")) return;
      event.preventDefault();
      if (step) moveTo(row + step[0], column + step[1]);
      else open();
    });
  }
}

for (const button of document.querySelectorAll("[data-picks]")) {
  button.addEventListener("click", () => pick(button));
}
document.querySelectorAll("[data-figure=confusion]").forEach(explorable);

