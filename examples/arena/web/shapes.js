// How each thing in the arena looks. Every function draws in metres.

export const [PLAYING, DOWN, AWAY] = [0, 1, 2]; // game.State
export const [FERN, MUSHROOM, BERRY, ROCK, TREE, MOTH] = [0, 1, 2, 3, 4, 5]; // game.Look

export const NIGHT = "#081012";
export const MOTH_COLOUR = "#ffe3a3";
const PARTY_COLOURS = ["#ffa14f", "#c79bff", "#b5e65c", "#ff7391", "#5ccbff"];
export const TAU = 2 * Math.PI;

/** @type {(seat: number, rules: Rules) => string} */
export const partyColour = (seat, rules) => PARTY_COLOURS[seat % rules.parties];

// surface sizes a canvas to its box, clears it, and returns its context in CSS pixels.
/** @param {HTMLCanvasElement} canvas */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const ratio = Math.min(devicePixelRatio, 2);
  const [w, h] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== w || canvas.height !== h) Object.assign(canvas, { width: w, height: h });
  const g = canvas.getContext("2d");
  if (!g) throw new Error("this browser cannot paint on a canvas");
  g.setTransform(ratio, 0, 0, ratio, 0, 0);
  g.fillStyle = NIGHT;
  g.fillRect(0, 0, width, height);
  return { g, width, height };
}

/** @type {(g: Pen, x: number, z: number, radius: number, colour: string) => void} */
export function disc(g, x, z, radius, colour) {
  g.fillStyle = colour;
  g.beginPath();
  g.arc(x, z, radius, 0, TAU);
  g.fill();
}

/** @type {(g: Pen, x: number, z: number, radius: number, colour: string, width: number) => void} */
export function ring(g, x, z, radius, colour, width) {
  g.strokeStyle = colour;
  g.lineWidth = width;
  g.beginPath();
  g.arc(x, z, radius, 0, TAU);
  g.stroke();
}

/** @type {(g: Pen, x0: number, z0: number, x1: number, z1: number, colour: string, width: number) => void} */
export function line(g, x0, z0, x1, z1, colour, width) {
  g.strokeStyle = colour;
  g.lineWidth = width;
  g.beginPath();
  g.moveTo(x0, z0);
  g.lineTo(x1, z1);
  g.stroke();
}

// star fills a shape whose corners take their distances from radii in turn.
/** @type {(g: Pen, x: number, z: number, radii: number[], corners: number, turn: number, colour: string) => void} */
function star(g, x, z, radii, corners, turn, colour) {
  g.fillStyle = colour;
  g.beginPath();
  for (let i = 0; i < corners; i++) {
    const [radius, angle] = [radii[i % radii.length], turn + (TAU * i) / corners];
    g.lineTo(x + radius * Math.cos(angle), z + radius * Math.sin(angle));
  }
  g.fill();
}

// Props take their turn from their place, so that no two look alike.
/** @type {Record<number, (g: Pen, x: number, z: number, r: number, heading: number, now: number) => void>} */
const SHAPES = {
  [FERN](g, x, z, r) {
    star(g, x, z, [r, r * 0.25], 14, x + z, "#20493a");
  },
  [MUSHROOM](g, x, z, r) {
    disc(g, x, z, r * 0.5, "#2f7f86");
    disc(g, x + r * 0.7, z + r * 0.45, r * 0.28, "#276870");
  },
  [BERRY](g, x, z, r) {
    disc(g, x, z, r * 1.2, "#ff5d6c26");
    disc(g, x, z, r * 0.7, "#e8505f");
    line(g, x - r * 0.4, z, x + r * 0.4, z, "#fff", r * 0.25);
    line(g, x, z - r * 0.4, x, z + r * 0.4, "#fff", r * 0.25);
  },
  [ROCK](g, x, z, r) {
    disc(g, x + 0.25, z + 0.35, r, "#0004");
    star(g, x, z, [r * 1.08, r, r * 1.04], 7, x, "#46565e");
    star(g, x - r * 0.15, z - r * 0.18, [r * 0.72, r * 0.6], 6, x, "#5e717a");
  },
  [TREE](g, x, z, r) {
    disc(g, x + 0.4, z + 0.55, r, "#0004");
    star(g, x, z, [r * 1.1, r * 0.88], 22, x, "#1f6049");
    star(g, x - r * 0.06, z - r * 0.08, [r * 0.78, r * 0.58], 18, z, "#2b7c5b");
    star(g, x - r * 0.12, z - r * 0.16, [r * 0.44, r * 0.3], 12, x, "#3f9c70");
  },
  [MOTH](g, x, z, r, heading, now) {
    const span = r * (0.75 + 0.25 * Math.sin(now / 45 + x + z));
    const [dx, dz] = [Math.cos(heading), Math.sin(heading)];
    g.fillStyle = MOTH_COLOUR;
    g.beginPath();
    for (const [ahead, aside] of [[0.25, 0], [0.55, 1], [-0.55, 0.6], [-0.25, 0], [-0.55, -0.6], [0.55, -1]]) {
      g.lineTo(x + dx * ahead * r - dz * aside * span, z + dz * ahead * r + dx * aside * span);
    }
    g.fill();
  },
};

/** @type {(g: Pen, sprites: Sprite[], now: number) => void} */
export function drawSprites(g, sprites, now) {
  for (const [look, x, z, radius, angle] of sprites.toSorted((a, b) => a[0] - b[0])) {
    SHAPES[look](g, x / 100, z / 100, radius / 100, angle / 100, now);
  }
}

/** @type {(g: Pen, figure: Figure, rules: Rules) => void} */
export function drawFigure(g, { seat, x, z, aim, state, shielded }, rules) {
  const [r, colour] = [rules.playerRadius, partyColour(seat, rules)];
  if (state === AWAY) return ring(g, x, z, r, `${colour}80`, 0.15);
  if (state === DOWN) return star(g, x, z, [r, r * 0.3], 8, TAU / 8, `${colour}80`);
  disc(g, x, z, r * 1.7, `${colour}22`);
  line(g, x, z, x + 1.8 * r * Math.cos(aim), z + 1.8 * r * Math.sin(aim), "#e2eeea", 0.38);
  disc(g, x, z, r, colour);
  disc(g, x, z, r * 0.45, "#08101290");
  if (shielded) ring(g, x, z, r * 1.7, "#ffffffa0", 0.1);
}

// Patches of moss, in clumps of three. They are paint, and no part of the game.
const MOSS = Array.from({ length: 600 }, (_, i) => {
  /** @param {number} step */
  const scatter = (step) => ((Math.floor(i / 3) * step) % 1) * 1.86 - 0.93 + 0.025 * Math.sin(i * i * step);
  return [scatter(0.7549), scatter(0.5698), 2 + (i % 3)];
});

/** @type {(g: Pen, eye: Place, rules: Rules) => void} */
export function drawGround(g, eye, { edge, viewRadius }) {
  g.fillStyle = "#142b26";
  g.fillRect(-edge, -edge, 2 * edge, 2 * edge);
  for (const [x, z, radius] of MOSS) {
    if (Math.hypot(x * edge - eye.x, z * edge - eye.z) < 2 * viewRadius) disc(g, x * edge, z * edge, radius, "#163029");
  }
  for (let at = -edge; at <= edge; at += 5) {
    const [colour, width] = Math.abs(at) === edge ? ["#7be0b8", 0.3] : ["#1a362f", 0.08];
    g.fillStyle = colour;
    g.fillRect(at - width / 2, -edge, width, 2 * edge);
    g.fillRect(-edge, at - width / 2, 2 * edge, width);
  }
}

// shade covers everything beyond a circle.
/** @type {(g: Pen, centre: Place, radius: number, colour: string) => void} */
export function shade(g, { x, z }, radius, colour) {
  g.fillStyle = colour;
  g.beginPath();
  g.rect(x - 500, z - 500, 1000, 1000);
  g.arc(x, z, radius, 0, TAU);
  g.fill("evenodd");
}
