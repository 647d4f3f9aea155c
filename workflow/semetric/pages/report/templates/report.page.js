// The page's pictures, and the data that a part carries.

const dataIn = (part) => JSON.parse(part.querySelector(":scope > script").textContent);
const album = JSON.parse(byId("album").textContent);

function pictureNumber(number) {
  const id = album.ids[number];
  return Object.assign(picture(album.pictures[number], id), { title: id });
}

for (const place of document.querySelectorAll("[data-picture]")) {
  place.replaceWith(pictureNumber(place.dataset.picture));
}

