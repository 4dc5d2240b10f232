// The bandwidth graph: the bits that the server sent in the last second, by kind.

import { $, canvas } from "./dom.js";
import { surface } from "./shapes.js";

const SPAN = 15_000; // milliseconds

// From the top of the stack down, each with the count that reaches its upper edge.
/** @type {{name: string, colour: string, top: (bits: Bits) => number}[]} */
const LAYERS = [
  { name: "headers, events, crowds", colour: "#7f949c", top: (b) => b.total },
  { name: "props", colour: "#3f9c70", top: (b) => b.players + b.moths + b.props },
  { name: "moths", colour: "#e6c67f", top: (b) => b.players + b.moths },
  { name: "players", colour: "#5ccbff", top: (b) => b.players },
];

/** @typedef {{millis: number, budget: number, rates: number[]}} Sample */

export class Graph {
  /** @type {Sample[]} */
  samples = [];
  /** @type {{millis: number, bits: Bits}[]} */
  #second = []; // the reports of the last one
  #stale = false;

  constructor() {
    for (const { name, colour } of LAYERS) {
      const item = Object.assign(document.createElement("li"), { textContent: name });
      item.style.color = colour;
      $("legend").prepend(item);
    }
  }

  /** @param {Readings} report */
  add({ millis, bits, budget }) {
    const previous = this.#second.at(-1);
    if (previous?.millis === millis) return;
    if (previous && (millis < previous.millis || bits.total < previous.bits.total)) { // a new stream
      this.samples = [];
      this.#second = [];
    }
    this.#second.push({ millis, bits });
    while (this.#second[1]?.millis <= millis - 999) this.#second.shift();
    if (millis - (this.samples.at(-1)?.millis ?? -Infinity) < 99) return;
    const [first] = this.#second;
    const seconds = Math.max(millis - first.millis, 1000) / 1000;
    this.samples.push({ millis, budget, rates: LAYERS.map(({ top }) => (top(bits) - top(first.bits)) / seconds) });
    while (this.samples[0].millis < millis - SPAN) this.samples.shift();
    this.#stale = true;
  }

  /** The newest total, in bits a second. */
  get rate() {
    return this.samples.at(-1)?.rates[0] ?? 0;
  }

  paint() {
    const last = this.samples.at(-1);
    if (!this.#stale || !last) return;
    this.#stale = false;

    const { g, width, height } = surface(canvas("graph"));
    const ceiling = 1.25 * Math.max(...this.samples.map(({ budget, rates }) => Math.max(budget, rates[0])));
    /** @param {Sample} sample */
    const x = ({ millis }) => width * (1 - (last.millis - millis) / SPAN);
    /** @param {number} rate */
    const y = (rate) => height * (1 - rate / ceiling);
    /** @param {(sample: Sample) => number} rateOf */
    const trace = (rateOf) => {
      g.beginPath();
      for (const sample of this.samples) g.lineTo(x(sample), y(rateOf(sample)));
    };
    LAYERS.forEach(({ colour }, layer) => {
      trace(({ rates }) => rates[layer]);
      g.lineTo(width, height);
      g.lineTo(x(this.samples[0]), height);
      g.fillStyle = colour;
      g.fill();
    });
    trace(({ budget }) => budget);
    g.strokeStyle = g.fillStyle = "#ff7391";
    g.stroke();
    Object.assign(g, { font: '11px system-ui, "Liberation Sans", sans-serif', textAlign: "right" });
    g.fillText("budget", width - 6, y(last.budget) - 5);
  }
}
