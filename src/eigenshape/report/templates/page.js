"use strict";

const plots = [...document.querySelectorAll(".plot")].map((element) => ({
  canvas: element.querySelector(".canvas"),
  group: element.closest(".linked"),
  figure: JSON.parse(element.querySelector("script").textContent),
}));

function labelOf(group) {
  const slider = group?.querySelector(".slider input");
  return slider && JSON.parse(slider.dataset.frames)[slider.valueAsNumber];
}

async function draw(plot) {
  const { canvas, group, figure } = plot;
  // A browser allows only a few 3-D views, so those out of sight give theirs back.
  if (canvas.closest("[hidden]")) return Plotly.purge(canvas);
  const { data, layout, frames } = figure;
  const isNew = !canvas.data;
  const frame = new Map(frames).get(labelOf(group));
  const last = { ...data.at(-1), ...frame, visible: !frames.length || Boolean(frame) };
  // A finger on a flat plot must scroll the page.
  if (!layout.scene && matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  await Plotly.react(canvas, [...data.slice(0, -1), last], layout, {
    responsive: true,
    displaylogo: false,
    scrollZoom: false,
    showTips: false,
    modeBarButtons: [layout.scene ? ["toImage", "zoom3d", "tableRotation", "resetCameraLastSave3d"] : ["toImage"]],
  });
  if (isNew && group) canvas.on("plotly_click", ({ points }) => pick(group, points[0].customdata));
}

function pick(group, label) {
  const slider = group.querySelector(".slider input");
  const index = JSON.parse(slider.dataset.frames).indexOf(label);
  if (index < 0) return;
  slider.value = index;
  show(group);
}

function show(group) {
  const label = labelOf(group);
  group.querySelector("output").textContent = label;
  for (const part of group.querySelectorAll("[data-frame]")) part.hidden = part.dataset.frame !== label;
  plots.filter((plot) => plot.group === group).forEach(draw);
}

function sort(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    const text = cell.dataset.value ?? cell.textContent.trim();
    // Numbers, then text, then empty cells, whichever way the sort goes.
    return { row, text, kind: text === "" ? 2 : Number(Number.isNaN(+text)) };
  });
  keyed.sort((a, b) => a.kind - b.kind || sign * (a.kind ? a.text.localeCompare(b.text) : a.text - b.text));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

for (const group of document.querySelectorAll(".linked")) {
  group.querySelector(".slider input").addEventListener("input", () => show(group));
}

for (const heading of document.querySelectorAll(".sortable thead th")) {
  heading.addEventListener("click", () => sort(heading));
}

for (const section of document.querySelectorAll(".tabbed")) {
  const tabs = section.querySelectorAll(".tabs button");
  const panels = section.querySelectorAll(".panel");
  for (const chosen of tabs) {
    chosen.addEventListener("click", () => {
      tabs.forEach((tab, index) => {
        tab.ariaPressed = tab === chosen;
        panels[index].hidden = tab !== chosen;
      });
      plots.filter(({ canvas }) => section.contains(canvas)).forEach(draw);
    });
  }
}

(async () => {
  for (const plot of plots) {
    await draw(plot);
    // Lets the top of the page be read while the rest is drawn.
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = "";
})();
