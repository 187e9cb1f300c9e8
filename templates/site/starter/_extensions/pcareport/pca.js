// Quarto marks a dark theme only where the reader can switch to it. A lone one shows in its light text.
addEventListener("DOMContentLoaded", () => {
  if (document.querySelector("link.quarto-color-alternate")) return;
  for (const figure of document.querySelectorAll(".pca-figure")) {
    const [red, green, blue] = getComputedStyle(figure).color.match(/[\d.]+/g).map(Number);
    figure.classList.toggle("pca-dark", red + green + blue > 450);
  }
});

// A picture shows no hover text, so each figure's SVG takes its picture's place. Where that fails, the picture stays.
addEventListener("DOMContentLoaded", () => {
  if (!location.protocol.startsWith("http")) return;
  document.querySelectorAll('img.pca-figure[src$=".svg"]').forEach(async (picture, number) => {
    const text = await fetch(picture.src).then((answer) => answer.text(), () => "");
    const drawing = new DOMParser().parseFromString(text, "image/svg+xml").querySelector("svg:has(title)");
    if (!drawing) return;
    // A figure may be on the page twice.
    const own = `f${number}`;
    for (const part of drawing.querySelectorAll("[id]")) part.id = own + part.id;
    for (const name of ["href", "clip-path"]) {
      for (const part of drawing.querySelectorAll(`[${name}]`)) {
        part.setAttribute(name, part.getAttribute(name).replace("#", `#${own}`));
      }
    }
    drawing.setAttribute("class", picture.className);
    drawing.setAttribute("role", "img");
    drawing.setAttribute("aria-label", picture.alt);
    picture.replaceWith(drawing);
  });
});

// A link or a hit of Quarto's search may lie in a closed fold. By now the search has marked its words.
for (const event of ["load", "hashchange"]) {
  addEventListener(event, () => {
    for (const fold of document.querySelectorAll("details.reference:has(mark, :target)")) fold.open = true;
    const hit = document.querySelector("details.reference :target") ?? document.querySelector(":target details.reference mark");
    hit?.scrollIntoView({ block: "center" });
  });
}
