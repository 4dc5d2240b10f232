// Shows a recording. Its names and strings only ever become text nodes.

const COLOURS = ["#3b7ddd", "#f08c2e", "#2fa872", "#dd4f5b", "#9468d4", "#e3bd2c", "#2cb3c4", "#dd7bbd", "#9a6b4f"];
const REST = "#a3acb9";
const GRAPH_LEFT = 56; // pixels: the play button, and half of the scrubber's knob
const GRAPH_RIGHT = 8;
const KEEP_EVERY = 20_000; // steps between kept worlds
const MAX_LISTED = 2000; // entities in the list
const MAX_EVENTS = 8; // in each list

/** @type {<T extends HTMLElement>(id: string, type: new () => T) => T} */
function find(id, type) {
  const node = document.getElementById(id);
  if (!(node instanceof type)) throw new Error(`the page has no #${id}`);
  return node;
}
/** @param {string} id */
const $ = (id) => find(id, HTMLElement);

/** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

/** @param {string} colour */
function swatch(colour) {
  const node = element("i");
  node.style.background = colour;
  return node;
}

/** @type {(...cells: (Node | string)[]) => HTMLElement} */
const row = (...cells) => element("tr", ...cells.map((cell) => element("td", cell)));

// The recording.

const packed = Uint8Array.from(atob($("data").textContent ?? ""), (c) => c.charCodeAt(0));
/** @type {Data} */
const data = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const { first_tick: first, last_tick: last } = data.table;

/** @param {number} key */
const keyText = (key) => `${Math.floor(key / 65536)}:${key % 65536}`;

/** @type {(tick: number, digits?: number) => string} */
function timeText(tick, digits = 2) {
  const seconds = Number(((tick - data.origin) * data.interval).toFixed(digits));
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}`;
}

/** @type {Layout[]} */
const layouts = [];

// apply changes a world by one step. It replaces entities, which kept worlds share.
/** @type {(world: World, step: Step) => void} */
function apply(world, step) {
  if (step[0] === "hold") world.held.set(step[1], { layout: layouts[step[2]], how: step[3], values: [] });
  else if (step[0] === "leave") world.held.delete(step[1]);
  else if (step[0] === "crowds") world.crowds = /** @type {Crowd[]} */ (step.slice(1));
  else if (step[0] === "set") {
    const entity = /** @type {Entity} */ (world.held.get(step[1]));
    const values = entity.values.slice();
    for (let i = 2; i < step.length; i += 2) values[Number(step[i])] = step[i + 1];
    world.held.set(step[1], { layout: entity.layout, how: entity.how, values });
  }
}

/** @type {(world: World) => World} */
const copy = ({ held, crowds }) => ({ held: new Map(held), crowds });

/** @type {(entity: Entity) => {x: number, z: number} | null} */
const placeOf = ({ layout, values }) => (layout.x < 0 ? null : { x: Number(values[layout.x]), z: Number(values[layout.z]) });

// index goes through the steps once, for their frames and events, and the map's bounds.
function index() {
  /** @type {World} */
  const world = { held: new Map(), crowds: [] };
  /** @type {Frame[]} */
  const frames = [{ tick: -1, end: 0, inGap: false, world: copy(world) }];
  /** @type {Happening[]} */
  const happenings = [];
  /** @type {Map<string, string>} */
  const colours = new Map();
  const bounds = { left: Infinity, right: -Infinity, low: Infinity, high: -Infinity };
  /** @param {{x: number, z: number} | null} place */
  const include = (place) => {
    if (!place) return;
    [bounds.left, bounds.right] = [Math.min(bounds.left, place.x), Math.max(bounds.right, place.x)];
    [bounds.low, bounds.high] = [Math.min(bounds.low, place.z), Math.max(bounds.high, place.z)];
  };
  /** @type {(text: string, about: string[], isEvent?: boolean) => void} */
  const note = (text, about, isEvent = false) => void happenings.push({ tick: 0, text, about, isEvent });
  let [kept, dated] = [0, 0];

  data.steps.forEach((step, i) => {
    if (step[0] === "layout") {
      const [, name, fields] = step;
      layouts.push({ name, fields, x: fields.findIndex((f) => f.axis === "x"), z: fields.findIndex((f) => f.axis === "z") });
    } else if (step[0] === "hold") {
      const { name } = layouts[step[2]];
      if (!colours.has(name)) colours.set(name, COLOURS[colours.size % COLOURS.length]);
      if (!world.held.has(step[1])) note("entered", [keyText(step[1])]);
    } else if (step[0] === "leave") {
      note(`left: ${step[2]}`, [keyText(step[1])]);
    } else if (step[0] === "event") {
      const [, layout, ...values] = step;
      const { name, fields } = layouts[layout];
      note(`${name} ${fields.map((f, n) => `${f.name}=${values[n]}`).join(" ")}`, values.filter((_, n) => fields[n].type === "ref").map(String), true);
    } else if (step[0] === "tick") {
      for (; dated < happenings.length; dated++) happenings[dated].tick = step[1];
      const keep = i - kept >= Math.max(KEEP_EVERY, 4 * world.held.size);
      if (keep) kept = i;
      frames.push({ tick: step[1], end: i + 1, inGap: step[2], world: keep ? copy(world) : undefined });
    }
    apply(world, step);
    if (step[0] === "set") include(placeOf(/** @type {Entity} */ (world.held.get(step[1]))));
    if (step[0] === "crowds") for (const [x, z] of world.crowds) include({ x, z });
  });
  return { frames, happenings, colours, bounds };
}

const { frames, happenings, colours, bounds } = index();

// upTo counts the items of a list, which is in order, that are not after a tick.
/** @type {(list: {tick: number}[], tick: number) => number} */
function upTo(list, tick) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const half = (low + high) >> 1;
    if (list[half].tick <= tick) low = half + 1;
    else high = half;
  }
  return low;
}

/** @type {(tick: number) => World} */
function worldAt(tick) {
  const to = upTo(frames, tick) - 1;
  let from = to;
  while (!frames[from].world) from--;
  const world = copy(/** @type {World} */ (frames[from].world));
  for (let i = frames[from].end; i < frames[to].end; i++) apply(world, data.steps[i]);
  return world;
}

// The pictures.

/** @param {string} name */
const themed = (name) => getComputedStyle(document.body).getPropertyValue(name);

/** @param {HTMLCanvasElement} canvas */
function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const g = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  g.scale(devicePixelRatio, devicePixelRatio);
  g.font = '12px system-ui, "Liberation Sans", sans-serif';
  return { g, width, height };
}

// roundStep returns 1, 2 or 5 times a power of ten, and at least the given size.
/** @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((n) => n * power >= least) ?? 10);
}

/** @param {number} n */
const short = (n) => String(Number(n.toPrecision(6)));

const graph = find("graph", HTMLCanvasElement);

/** @param {number} now */
function paintGraph(now) {
  const { g, width, height } = surface(graph);
  const [top, bottom, across] = [8, height - 20, width - GRAPH_LEFT - GRAPH_RIGHT];
  /** @param {number} tick */
  const x = (tick) => GRAPH_LEFT + (across * (Math.min(tick, last) - first)) / Math.max(last - first, 1);
  /** @param {number} column */
  const start = (column) => first + column * data.columnTicks;

  const stacks = [data.series[0].map(() => 0)];
  for (const series of data.series) {
    const below = stacks[stacks.length - 1];
    stacks.push(series.map((bits, c) => below[c] + Math.max(bits, 0) / 1000 / (Math.min(data.columnTicks, last + 1 - start(c)) * data.interval || 1)));
  }
  const peak = Math.max(...stacks[stacks.length - 1], 0.01);
  /** @param {number} rate */
  const y = (rate) => bottom - ((bottom - top) * rate) / peak;

  for (let rate = 0; rate <= peak; rate += roundStep(peak / 5)) {
    g.fillStyle = themed("--line");
    g.fillRect(GRAPH_LEFT, Math.round(y(rate)), across, 1);
    Object.assign(g, { fillStyle: themed("--dim"), textAlign: "right" }).fillText(short(rate), GRAPH_LEFT - 8, y(rate) + 4);
  }
  for (let s = data.series.length; s > 0; s--) {
    g.beginPath();
    g.moveTo(x(first), bottom);
    stacks[s].forEach((rate, c) => {
      g.lineTo(x(start(c)), y(rate));
      g.lineTo(x(start(c + 1)), y(rate));
    });
    g.lineTo(x(last), bottom);
    g.fillStyle = s === data.series.length ? REST : COLOURS[s - 1];
    g.fill();
  }

  /** @type {(from: number, to: number, colour: string) => void} */
  const veil = (from, to, colour) => Object.assign(g, { fillStyle: colour }).fillRect(x(from), top, x(to) - x(from), bottom - top);
  frames.forEach(({ tick, inGap }, i) => inGap && veil(tick, frames[i + 1]?.tick ?? last, "#dd4f5b30"));
  if (data.full) veil(data.full, last, "#8888");

  const least = ((last - first + 1) * data.interval * 80) / across;
  const every = ([1, 2, 5, 10, 15, 30].find((n) => n >= least) ?? 60 * roundStep(Math.max(least / 60, 1))) / data.interval;
  Object.assign(g, { fillStyle: themed("--dim"), textAlign: "center" });
  for (let tick = data.origin + Math.ceil((first - data.origin) / every) * every; across > 0 && tick <= last; tick += every) {
    g.fillText(timeText(tick, 0), Math.min(x(tick), width - 16), height - 4);
  }
  Object.assign(g, { fillStyle: themed("--text") }).fillRect(x(now) - 1, 0, 2, bottom + 4);
}

const map = find("map", HTMLCanvasElement);
const zoom = find("zoom", HTMLInputElement);
const middle = { x: (bounds.left + bounds.right) / 2, z: (bounds.low + bounds.high) / 2 };
let focus = middle; // where the chosen entity last was

// project fits all that was ever held into the map, with Z upwards, and zooms towards the focus.
function project() {
  const { clientWidth: width, clientHeight: height } = map;
  const fit = Math.max(Math.min((width - 30) / (bounds.right - bounds.left || 1), (height - 30) / (bounds.high - bounds.low || 1)), 1e-300);
  const times = 2 ** zoom.valueAsNumber;
  const [scale, x0, z0] = [fit * times, focus.x + (middle.x - focus.x) / times ** 2, focus.z + (middle.z - focus.z) / times ** 2];
  return {
    scale, x0, z0,
    /** @param {{x: number, z: number}} place */
    at: ({ x, z }) => ({ x: width / 2 + (x - x0) * scale, y: height / 2 - (z - z0) * scale }),
  };
}

/** @type {(world: World, chosen: number) => void} */
function paintMap({ held, crowds }, chosen) {
  const { g, width, height } = surface(map);
  if (bounds.left > bounds.right) {
    Object.assign(g, { fillStyle: themed("--dim"), textAlign: "center" }).fillText("Nothing here has a position.", width / 2, height / 2);
    return;
  }
  const target = held.get(chosen);
  focus = (target && placeOf(target)) ?? focus;
  const { scale, x0, z0, at } = project();
  const cell = roundStep(70 / scale);
  const [lines, labels] = [themed("--line"), themed("--dim")];
  for (let n = -40; n <= 40; n++) {
    const [x, z] = [(Math.round(x0 / cell) + n) * cell, (Math.round(z0 / cell) + n) * cell];
    const p = at({ x, z });
    g.fillStyle = lines;
    g.fillRect(Math.round(p.x), 0, 1, height);
    g.fillRect(0, Math.round(p.y), width, 1);
    g.fillStyle = labels;
    if (p.x > 40) g.fillText(short(x), p.x + 4, height - 3);
    if (p.y > 16) g.fillText(short(z), 2, p.y - 4);
  }
  /** @type {(place: {x: number, z: number}, radius: number) => void} */
  const circle = (place, radius) => {
    const { x, y } = at(place);
    g.beginPath();
    g.arc(x, y, radius, 0, 2 * Math.PI);
  };
  g.fillStyle = `${REST}60`;
  for (const [x, z, count] of crowds) {
    circle({ x, z }, Math.min(3 + 2 * Math.sqrt(count), 30));
    g.fill();
  }
  Object.assign(g, { strokeStyle: themed("--text"), lineWidth: 1.5 });
  for (const [key, entity] of held) {
    const place = placeOf(entity);
    if (!place) continue;
    g.fillStyle = colours.get(entity.layout.name) ?? REST;
    circle(place, held.size > 500 ? 2 : 4);
    g.fill();
    if (entity.how.startsWith("followed")) g.stroke();
    if (key === chosen) {
      circle(place, 9);
      g.stroke();
    }
  }
}

// The panels.

/** @param {number} bits */
const costs = (bits) => [(bits / 1000 / (data.table.seconds || 1)).toFixed(2), `${((100 * bits) / (data.table.bits || 1)).toFixed(1)}%`];

function showRecording() {
  document.title = `${data.name} · Earshot`;
  $("name").textContent = data.name;
  $("summary").textContent = data.summary;
  data.table.parts.forEach(({ name, bits }, i) => {
    $("parts").append(row(element("span", swatch(i < data.series.length - 1 ? COLOURS[i] : REST), name), ...costs(bits)));
  });
  $("total").append(row("Total", ...costs(data.table.bits)));
  $("limit").append(
    `A page holds up to ${short(data.limit / 2 ** 20)} MiB of entities and events. Choose its range of time with -from and -to. `,
    element("strong", data.advice),
  );
}

/** @type {(id: string, now: number, wanted: (happening: Happening) => boolean) => void} */
function showEvents(id, now, wanted) {
  const lines = [];
  for (let i = upTo(happenings, now) - 1; i >= 0 && (lines.length < MAX_EVENTS || happenings[i].tick === now); i--) {
    const { tick, text } = happenings[i];
    if (!wanted(happenings[i])) continue;
    const link = Object.assign(element("button", timeText(tick)), { onclick: () => show(tick) });
    lines.push(Object.assign(element("li", link, text), { className: tick === now ? "now" : "" }));
  }
  $(id).replaceChildren(...lines);
}

const list = find("entities", HTMLSelectElement);

/** @type {(world: World, chosen: number, now: number) => void} */
function showEntity({ held }, chosen, now) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { layout } of held.values()) counts.set(layout.name, (counts.get(layout.name) ?? 0) + 1);
  $("kinds").replaceChildren(...[...colours].map(([name, colour]) => element("span", swatch(colour), `${name} ${counts.get(name) ?? 0}`)));

  const keys = [...held.keys()].sort((a, b) => a - b).slice(0, MAX_LISTED);
  if (chosen && !keys.includes(chosen)) keys.push(chosen);
  list.replaceChildren(...keys.map((key) => new Option(`${held.get(key)?.layout.name ?? "not held"} ${keyText(key)}`, String(key), false, key === chosen)));

  const entity = held.get(chosen);
  $("how").textContent = entity?.how ?? (chosen ? "It is not held at this tick." : "Nothing is held.");
  $("fields").replaceChildren(...(entity?.layout.fields ?? []).map(({ name }, i) => {
    const value = entity?.values[i];
    return row(name, value === undefined ? Object.assign(element("span", "hidden from this viewer"), { className: "hidden" }) : String(value));
  }));
  const name = keyText(chosen);
  showEvents("own-events", now, ({ about }) => chosen !== 0 && about.includes(name));
  showEvents("events", now, ({ isEvent }) => isEvent);
}

// The controls.

const [scrubber, tickBox] = ["scrubber", "tick"].map((id) => Object.assign(find(id, HTMLInputElement), { min: String(first), max: String(last) }));
let now = first;
let picked = 0; // the key that the user has chosen, if any
let world = worldAt(first);
let playing = 0; // the request for the next frame, if any

/** @param {number} tick */
function show(tick) {
  now = Math.min(Math.max(Math.round(tick), first), last);
  const beyond = data.full !== 0 && now >= data.full;
  world = beyond ? { held: new Map(), crowds: [] } : worldAt(now);
  const keys = [...world.held.keys()];
  const chosen = picked || (keys.find((key) => world.held.get(key)?.how.startsWith("followed")) ?? keys[0] ?? 0);
  scrubber.value = tickBox.value = String(now);
  $("time").textContent = timeText(now);
  const inGap = frames[upTo(frames, now) - 1].inGap;
  $("notice").textContent = beyond ? "This is beyond the page's limit." : inGap ? "A gap: the recorder's writer had fallen behind." : "";
  showEntity(world, chosen, now);
  paintGraph(now);
  paintMap(world, chosen);
}

function pause() {
  cancelAnimationFrame(playing);
  playing = 0;
  $("play").textContent = "Play";
}

function play() {
  const [from, began] = [now === last ? first : now, performance.now()];
  const frame = () => {
    show(from + (performance.now() - began) / 1000 / (data.interval || 1));
    if (now < last) playing = requestAnimationFrame(frame);
    else pause();
  };
  $("play").textContent = "Pause";
  frame();
}

/** @param {number} tick */
function scrub(tick) {
  pause();
  if (!Number.isNaN(tick)) show(tick);
}

/** @param {number} key */
function pick(key) {
  picked = key;
  show(now);
}

$("play").onclick = () => (playing ? pause() : play());
scrubber.oninput = () => scrub(scrubber.valueAsNumber);
tickBox.onchange = () => scrub(tickBox.valueAsNumber);
list.onchange = () => pick(Number(list.value));
zoom.oninput = () => show(now);
list.onfocus = tickBox.onfocus = pause;
graph.onpointerdown = graph.onpointermove = ({ buttons, offsetX }) => {
  if (buttons) scrub(first + ((last - first) * (offsetX - GRAPH_LEFT)) / (graph.clientWidth - GRAPH_LEFT - GRAPH_RIGHT));
};
map.onpointerdown = ({ offsetX, offsetY }) => {
  const { at } = project();
  let [nearest, distance] = [0, 24];
  for (const [key, entity] of world.held) {
    const place = placeOf(entity);
    const away = place ? Math.hypot(at(place).x - offsetX, at(place).y - offsetY) : Infinity;
    if (away < distance) [nearest, distance] = [key, away];
  }
  pick(nearest);
};
addEventListener("resize", () => show(now));
matchMedia("(prefers-color-scheme: dark)").onchange = () => show(now);

showRecording();
show(frames.slice(1).find(({ tick }) => worldAt(tick).held.size > 0)?.tick ?? first);

export {};
