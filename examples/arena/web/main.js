// Joins the Go client and the screen. The game's rules and all of its netcode are in
// Go; the page reads the controls and paints the scenes it is given.

import { Controls } from "./controls.js";
import { $, input, setText } from "./dom.js";
import { Graph } from "./graph.js";
import { showBanner, showHud, showKill, showReadings } from "./hud.js";
import { Painter } from "./painter.js";

// Off loopback the game must be encrypted, and the same port serves HTTPS.
if (!isSecureContext) {
  location.replace(`https://${location.hostname}:${location.port || 80}/${location.search}`);
  await new Promise(() => {});
}

globalThis.arenaPin = () => fetch("pin").then((response) => response.text());

/** @type {Client} */
const client = await new Promise((resolve, reject) => {
  globalThis.arenaReady = resolve;
  const go = new Go();
  WebAssembly.instantiateStreaming(fetch("client.wasm"), go.importObject)
    .then(({ instance }) => go.run(instance))
    .catch(reject);
}).catch((error) => {
  showBanner(`The client did not load: ${error.message}`);
  throw error;
});

const { rules } = client;
const controls = new Controls();
const painter = new Painter(rules);
const graph = new Graph();
globalThis.arena = { scene: null, hits: [], painter, graph };
const { arena } = globalThis;

// The sliders. Latency and loss are simulated by the client; the budget is the server's.

const [name, latency, loss, budget, truth] = ["name", "latency", "loss", "budget", "show-truth"].map(input);

function applySettings() {
  setText("latency-value", `${latency.value} ms`);
  setText("loss-value", `${loss.value}%`);
  setText("budget-value", `${budget.valueAsNumber / 1000} kbit/s`);
  client.setNetwork(latency.valueAsNumber, loss.valueAsNumber);
  sessionStorage.name = name.value;
  client.configure(name.value, budget.valueAsNumber, truth.checked);
}

Object.assign(budget, { min: rules.minBudget, max: rules.maxBudget, value: rules.defaultBudget });
Object.assign(name, { maxLength: rules.maxName, value: sessionStorage.name ?? "" });
name.onkeydown = ({ key, isComposing }) => {
  if (!isComposing && (key === "Enter" || key === "Escape")) name.blur();
};
truth.onkeydown = ({ key }) => {
  if (key === "Enter") truth.click(); // the game takes Space
};
$("instruments").oninput = applySettings;
applySettings();

// The frame.

function advance() {
  const now = performance.now();
  /** @type {Frame} */
  const scene = JSON.parse(client.frame(controls.read((offset) => painter.toArena(offset)), now));
  arena.scene = scene;
  if (scene.stepped) controls.forgetTaps();
  if (scene.report) graph.add(scene.report);
  if (!scene.me) return scene;
  for (const effect of scene.effects ?? []) {
    if (effect.kind === "hit") arena.hits[effect.victim] = (arena.hits[effect.victim] ?? 0) + 1;
    if (effect.kind === "kill") showKill(effect, scene, rules);
  }
  const shown = scene.replay ?? scene;
  if (!document.hidden) for (const effect of shown.effects ?? []) painter.animate(effect, shown, now);
  return scene;
}

function frame() {
  requestAnimationFrame(frame);
  const scene = advance();
  showBanner(scene.trouble, scene.me ? scene : undefined);
  showReadings(scene, graph.rate);
  if (!scene.me) return;
  painter.paint(scene, scene.truth, controls.bearing(), performance.now());
  graph.paint();
  showHud(scene, rules);
}

frame();
setInterval(() => document.hidden && advance(), 100); // a hidden tab gets no frames, but must keep answering
