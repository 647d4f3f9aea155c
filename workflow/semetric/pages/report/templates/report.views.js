// One view at a time, named by the address, so that Back, reloading and bookmarks work.

const views = [...document.querySelectorAll(".view")];
const galleries = new Map();

function tabsOf(section) {
  return [...section.querySelectorAll("[data-name]")].map((view) =>
    Object.assign(element("a", "", view.dataset.name), { href: `#${view.id}` }),
  );
}

function markCurrent(bar, id) {
  for (const link of bar.children) {
    link.ariaCurrent = link.getAttribute("href") === `#${id}` ? "page" : null;
    if (link.ariaCurrent) bar.scrollLeft = link.offsetLeft - (bar.clientWidth - link.offsetWidth) / 2;
  }
}

function showView(event) {
  const [name, query] = location.hash.slice(1).split("?");
  const named = byId(new URLSearchParams(`id=${name}`).get("id")); // decodes, and never throws
  const target = named?.closest("main section") ? named : views[0];
  const view = target.closest(".view") ?? target.querySelector(".view");
  const section = view.parentElement;
  for (const other of views) other.hidden = other !== view;
  for (const part of view.querySelectorAll(".gallery")) {
    if (!galleries.has(part)) galleries.set(part, new Gallery(part));
    galleries.get(part).show(new URLSearchParams(query));
  }
  byId("views").replaceChildren(...tabsOf(section));
  byId("views").hidden = !byId("views").children.length;
  markCurrent(byId("sections"), section.id);
  markCurrent(byId("views"), view.id);

  const isWhole = target === view || target === section;
  if (target.closest("details")) target.closest("details").open = true;
  if (event) (isWhole ? view : target).focus({ preventScroll: true });
  if (isWhole) scrollTo(0, history.state?.scrolled ?? 0);
  else target.scrollIntoView();
}

// The browser would restore the position before the view is back.
history.scrollRestoration = "manual";
addEventListener("scrollend", () => history.replaceState({ scrolled: scrollY }, ""));
addEventListener("hashchange", showView);
showView();
