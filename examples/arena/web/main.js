// Joins the socket, the Go client and the screen. The game's rules and all of its
// netcode are in Go; the page reads the controls and paints the scenes it is given.

import { Controls } from "./controls.js";
import { $, input, setText } from "./dom.js";
import { Graph } from "./graph.js";
import { showBanner, showHud, showKill } from "./hud.js";
import { Painter } from "./painter.js";

const TAKEN_OVER = 4000;

// What the page last drew and heard, for the console and for tests.
const arena = (globalThis.arena = { scene: null, report: null, welcome: null, hits: [] });

let socket;
globalThis.arenaSend = (message) => {
  if (socket?.readyState === WebSocket.OPEN) socket.send(message);
};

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
const painter = (arena.painter = new Painter(rules));
const graph = (arena.graph = new Graph());

// The sliders. Latency and loss are simulated by the client; the budget is the server's.

const [name, latency, loss, budget, truth] = ["name", "latency", "loss", "budget", "show-truth"].map(input);
const settings = () => ({ name: name.value, budget: budget.valueAsNumber, truth: truth.checked });

function applySettings() {
  setText("latency-value", `${latency.value} ms`);
  setText("loss-value", `${loss.value}%`);
  setText("budget-value", `${budget.valueAsNumber / 1000} kbit/s`);
  client.setNetwork(latency.valueAsNumber, loss.valueAsNumber);
  sessionStorage.name = name.value;
  globalThis.arenaSend(JSON.stringify(settings()));
}

Object.assign(budget, { min: rules.minBudget, max: rules.maxBudget, value: 64_000 });
Object.assign(name, { maxLength: rules.maxName, value: sessionStorage.name ?? "" });
name.onkeydown = ({ key, isComposing }) => {
  if (!isComposing && (key === "Enter" || key === "Escape")) name.blur();
};
truth.onkeydown = ({ key }) => {
  if (key === "Enter") truth.click(); // the game takes Space
};
$("instruments").oninput = applySettings;
applySettings();

// The socket. The token lasts as long as the tab, so a reload returns to the same seat.

let trouble = "Connecting…";

function connect() {
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/play`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => globalThis.arenaSend(JSON.stringify({ token: sessionStorage.token ?? "", ...settings() }));
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") notice(JSON.parse(data));
    else client.receive(new Uint8Array(data), performance.now());
    if (document.hidden) advance(); // a hidden tab gets no frames, but must keep answering
  };
  socket.onclose = ({ code, reason }) => {
    client.reset();
    graph.reset();
    arena.report = null;
    if (code === TAKEN_OVER) {
      trouble = "Another page has taken this seat. Reload to take it back.";
    } else {
      trouble = `Disconnected${reason && `: ${reason}`}. Trying again…`;
      setTimeout(connect, 1000);
    }
  };
}

function notice({ welcome, report }) {
  if (welcome) {
    arena.welcome = welcome;
    sessionStorage.token = welcome.token;
    trouble = "Joining…";
  }
  if (report) {
    arena.report = report;
    graph.add(report);
  }
}

// The frame.

function advance() {
  const now = performance.now();
  const result = client.frame(controls.read((offset) => painter.toArena(offset)), now);
  if (result instanceof Error) {
    console.error(result);
    socket.close(1000, "the server sent a packet that this page cannot read");
    return;
  }
  const scene = (arena.scene = JSON.parse(result));
  if (scene.stepped) controls.forgetTaps();
  for (const effect of scene.effects ?? []) {
    if (effect.kind === "hit") arena.hits[effect.victim] = (arena.hits[effect.victim] ?? 0) + 1;
    if (effect.kind === "kill") showKill(effect, scene, rules);
    if (!document.hidden) painter.animate(effect, scene, now);
  }
}

function frame() {
  requestAnimationFrame(frame);
  advance();
  const { scene, report } = arena;
  if (!scene?.me) return showBanner(trouble);
  painter.paint(scene, report?.truth, controls.bearing(), performance.now());
  graph.paint();
  showBanner("", scene.me);
  showHud(scene, report, rules);
}

connect();
frame();
