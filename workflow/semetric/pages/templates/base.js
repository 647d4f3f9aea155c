"use strict";
// What all pages share. Names only ever enter the document as text nodes.

const byId = (id) => document.getElementById(id);
const percent = (share) => (share === null ? "" : `${Math.round(100 * share)}%`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

// Isolated, so that Hebrew or Arabic cannot reorder the text around it.
function nameOf(text) {
  const made = element("bdi");
  for (const part of text.split(/(?<=[_/])/)) made.append(part, element("wbr"));
  return made;
}

// Without an address, the image's id stands in.
function picture(address, id) {
  if (!address) return element("div", "picture", nameOf(id));
  return Object.assign(element("img", "picture"), { src: address, alt: id });
}

