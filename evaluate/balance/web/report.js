// Draws the charts and boards of a balance report from the JSON in their `data-` attributes.
/* global MokuBoard, MokuChart, MokuReplay */

/** @param {HTMLElement} section */
function drawReportSection(section) {
  /** @type {MokuGeometry} */
  const geometry = JSON.parse(section.dataset.geometry ?? "null");
  /** @type {(key: string, draw: (element: Element, json: string) => void) => void} */
  const each = (key, draw) => {
    for (const element of section.querySelectorAll(`[data-${key}]`)) {
      draw(element, element.getAttribute(`data-${key}`) ?? "");
      element.removeAttribute(`data-${key}`);
    }
  };
  each("chart", (element, json) => new MokuChart(element).show(JSON.parse(json)));
  each("replay", (element, json) => new MokuReplay(element, geometry, JSON.parse(json)));
  each("board", (element, json) => {
    const { position, overlay } = JSON.parse(json);
    new MokuBoard(element, geometry).show(position, overlay);
  });
}

document.querySelectorAll("section").forEach(drawReportSection);
for (const details of document.querySelectorAll("details")) {
  if (details.open) drawReportSection(details);
  details.addEventListener("toggle", () => drawReportSection(details));
  document.querySelector(`a[href="#${details.id}"]`)?.addEventListener("click", () => (details.open = true));
}
