"use strict";

const CONFIG = {
  responsive: true,
  displaylogo: false,
  scrollZoom: false,
  modeBarButtons: [["toImage", "resetViews"]],
};

class Plot {
  constructor(element) {
    this.canvas = element.querySelector(".canvas");
    this.slider = element.querySelector("input");
    this.label = element.querySelector("output");
    this.figure = JSON.parse(element.querySelector("script").textContent);
    this.slider?.addEventListener("input", () => this.draw());
  }

  draw() {
    const { data, layout, frames } = this.figure;
    const [label, frame] = frames[this.slider?.valueAsNumber ?? 0] ?? [];
    if (this.label) this.label.textContent = label;
    return Plotly.react(this.canvas, [...data.slice(0, -1), { ...data.at(-1), ...frame }], layout, CONFIG);
  }
}

document.querySelectorAll(".plot").forEach((element) => new Plot(element).draw());
