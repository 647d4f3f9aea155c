// Images with their answers, and what those rest on. The address holds the filters.

// A pasted path may have Windows' slashes, or macOS's accents.
const searchable = (name) => name.normalize("NFC").toLowerCase().replaceAll("\\", "/").trim();

class Gallery {
  constructor(part) {
    Object.assign(this, dataIn(part), { part, rows: [] });
    this.isAudit = part.classList.contains("audit");
    this.ofKeywords = part.closest("section").id.startsWith("annotation-");
    [this.status, this.cards, this.more] = ["[role=status]", ".cards", ".more"].map((s) => part.querySelector(s));
    this.names = this.pictures.map((number) => searchable(album.ids[number]));
    this.filters = [...part.querySelectorAll("[name]")];
    this.filters[0].addEventListener("input", () => this.onFilter());
    for (const select of part.querySelectorAll("select")) {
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
    for (const field of this.filters) {
      const value = query.get(field.name) ?? "";
      if (field.value !== value) field.value = value;
      if (field.selectedIndex < 0) field.selectedIndex = 0;
      chosen[field.name] = field.value;
    }
    chosen.name = searchable(chosen.name);
    this.answers = this.runs[chosen.run];
    this.isStored = chosen.run < this.ownRuns;
    const order = this.isAudit || chosen.only === "wrong" ? this.worstFirst() : this.shuffled;
    this.rows = order.filter((row) => this.matches(row, chosen));
    const held = this.truth.length;
    const part = ` The page holds ${held} of ${this.total}${this.isAudit ? "" : ", so the tables may count more"}.`;
    const foreign = this.isStored ? "" : " Only the stored model's answers come with reasons.";
    this.status.textContent = `${counted(this.rows.length, "image")}.${held < this.total ? part : ""}${foreign}`;
    this.cards.replaceChildren();
    this.showMore();
  }

  // The page knows only the stored model's chances, so another's mistakes are just counted.
  worstFirst() {
    if (this.isStored) return this.worst;
    const wrong = (row) => this.answers[row].filter((label) => !this.truth[row].includes(label)).length;
    const mistakes = (row) => 2 * wrong(row) + this.truth[row].length - this.answers[row].length;
    return [...this.shuffled].sort((a, b) => mistakes(b) - mistakes(a));
  }

  // With a label chosen, a mistake is one about that label.
  matches(row, { name, truth, answer, only }) {
    const [has, given] = [this.truth[row], this.answers[row]];
    if (!this.names[row].includes(name) && !name.endsWith(`/${this.names[row]}`)) return false;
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
    let grounds = this.isStored ? this.grounds[row].map((ground) => this.ground(...ground)) : [];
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

