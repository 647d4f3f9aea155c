// Images with their answers, and what those rest on. The address holds the filters.

class Gallery {
  constructor(part) {
    Object.assign(this, dataIn(part), { part, rows: [] });
    this.isAudit = part.classList.contains("audit");
    this.ofKeywords = part.closest("section").id.startsWith("annotation-");
    [this.status, this.cards, this.more] = ["[role=status]", ".cards", ".more"].map((s) => part.querySelector(s));
    this.filters = [...part.querySelectorAll("select")];
    for (const select of this.filters) {
      if (!select.length) select.append(new Option("any", ""), ...this.labels.map((name, n) => new Option(name, n)));
      select.addEventListener("change", () => this.onFilter());
    }
    this.more.addEventListener("click", () => this.showMore().focus({ preventScroll: true }));
  }

  onFilter() {
    const query = new URLSearchParams(this.filters.filter((s) => s.value).map((s) => [s.name, s.value]));
    history.replaceState(null, "", `#${this.part.closest(".view").id}?${query}`);
    this.show(query);
  }

  show(query) {
    const chosen = { run: "0", truth: "", answer: "", only: "" };
    for (const select of this.filters) {
      select.value = query.get(select.name);
      select.selectedIndex = Math.max(select.selectedIndex, 0);
      chosen[select.name] = select.value;
    }
    this.answers = this.runs[chosen.run];
    const order = this.isAudit || chosen.only === "wrong" ? this.worst : this.shuffled;
    this.rows = order.filter((row) => this.matches(row, chosen));
    const held = this.truth.length;
    const part = ` The page holds ${held} of ${this.total}${this.isAudit ? "" : ", so the tables may count more"}.`;
    this.status.textContent = `${counted(this.rows.length, "image")}.${held < this.total ? part : ""}`;
    this.cards.replaceChildren();
    this.showMore();
  }

  // With a label chosen, a mistake is one about that label.
  matches(row, { truth, answer, only }) {
    const [has, given] = [this.truth[row], this.answers[row]];
    if (truth && !has.includes(Number(truth))) return false;
    if (answer && !given.includes(Number(answer))) return false;
    const named = [truth, answer].filter(Boolean).map(Number);
    const judged = named.length ? named : [...has, ...given];
    const isRight = judged.every((label) => has.includes(label) && given.includes(label));
    return !only || isRight === (only === "right");
  }

  // Returns the first new card.
  showMore() {
    const from = this.cards.children.length;
    this.cards.append(...this.rows.slice(from, from + album.cards).map((row) => this.card(row)));
    this.more.hidden = this.cards.children.length >= this.rows.length;
    return this.cards.children[from];
  }

  card(row) {
    const [has, given] = [this.truth[row], this.answers[row]];
    const names = (labels) => labels.flatMap((label, n) => [n > 0 && ", ", nameOf(this.labels[label])]);
    const line = (what, labels) => element("p", "", element("small", "", `${what}: `), ...(labels.length ? names(labels) : ["none"]));
    const marked = given.map((label) => element("span", has.includes(label) ? "right" : "wrong", ...names([label])));
    const differs = String([...has].sort()) !== String([...given].sort());
    const said = this.isAudit
      ? [element("p", "flag", this.notes[row]), line("labelled", has), differs && line("suggested", given)]
      : [element("p", "", ...(marked.length ? marked : ["no keyword"])), differs && line("truth", has)];
    let grounds = this.grounds[row].map((ground) => this.ground(...ground));
    if (this.ofKeywords && grounds.length) {
      grounds = [element("details", "", element("summary", "", "What the model goes by"), ...grounds)];
    }
    const card = element(
      "div",
      "card",
      !this.ofKeywords && element("div", "said", ...said),
      element("div", "query", pictureNumber(this.pictures[row])),
      element("div", "grounds", ...(this.ofKeywords ? said : []), ...grounds),
      element("small", "id", nameOf(album.ids[this.pictures[row]])),
    );
    return Object.assign(card, { tabIndex: -1 });
  }

  ground(label, chance, votes, examples) {
    const numbers = [percent(chance), votes !== null && counted(votes, "vote")].filter(Boolean);
    const heading = element("p", "", nameOf(this.labels[label]), element("small", "", numbers.join(", ")));
    heading.style.setProperty("--chance", percent(chance ?? 0));
    return element("div", "ground", heading, ...examples.map(pictureNumber));
  }
}

