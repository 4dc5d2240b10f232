// Paints the client's view, the server's truth and the map.

import { canvas } from "./dom.js";
import { nameOf } from "./hud.js";
import {
  MOTH, MOTH_COLOUR, NIGHT, TAU,
  disc, drawFigure, drawGround, drawSprites, line, partyColour, ring, shade, surface,
} from "./shapes.js";

const LABEL_WIDTH = 170; // pixels, into which a longer name is squeezed

/** @typedef {(g: Pen, t: number) => void} Draw */

export class Painter {
  scale = 1; // of the client's view, in pixels to the metre
  #eye = { x: 0, z: 0 };
  #health = 0;
  /** @type {{start: number, millis: number, draw: Draw}[]} */
  #animations = [];
  view = canvas("view");
  truth = canvas("truth");
  radar = canvas("radar");

  /** @param {Rules} rules */
  constructor(rules) {
    this.rules = rules;
  }

  // toArena returns the place drawn at an offset from the view's centre.
  /** @param {Offset} offset */
  toArena({ x, y }) {
    return { x: this.#eye.x + x / this.scale, z: this.#eye.z + y / this.scale };
  }

  /**
   * @param {Scene} scene
   * @param {Picture | null} truth
   * @param {number} bearing
   * @param {number} now
   */
  paint(scene, truth, bearing, now) {
    this.#paintView(scene, bearing, now);
    if (this.truth.getBoundingClientRect().top < innerHeight) this.#paintTruth(scene, truth, now); // on a phone it is below the fold
    this.#paintRadar(scene);
  }

  // animate starts an effect. Each animation is drawn with t going from 0 to 1.
  /**
   * @param {Effect} effect
   * @param {Picture} picture
   * @param {number} now
   */
  animate({ kind, seat, victim, x, z }, picture, now) {
    /** @type {(millis: number, draw: Draw) => void} */
    const play = (millis, draw) => this.#animations.push({ start: now, millis, draw });
    const figure = picture.figures?.find((f) => f.seat === (kind === "shot" ? seat : victim));
    if (kind === "pop") play(450, (g, t) => burst(g, { x, z }, 1.6 * t, MOTH_COLOUR));
    if (!figure) return;
    const colour = partyColour(figure.seat, this.rules);
    if (kind === "shot") {
      play(260, (g, t) => {
        const tail = 0.08 + 0.6 * t;
        line(g, figure.x + (x - figure.x) * tail, figure.z + (z - figure.z) * tail, x, z, colour, 0.2);
        disc(g, x, z, 0.25 + 0.3 * t, "#fff");
      });
    }
    if (kind === "hit") {
      play(800, (g, t) => {
        burst(g, figure, 1 + 1.2 * t, "#fff");
        label(g, `−${this.rules.damage}`, figure.x + 2.2, figure.z - 2 * t, 15 / this.scale, "#fff");
      });
    }
    if (kind === "kill") play(700, (g, t) => burst(g, figure, 1 + 4 * t, colour));
  }

  /**
   * @param {Scene} scene
   * @param {number} bearing
   * @param {number} now
   */
  #paintView(scene, bearing, now) {
    const { replay } = scene;
    const { viewRadius, playerRadius } = this.rules;
    const { figures, sprites } = replay ?? scene;
    const me = figures?.find(({ seat }) => seat === scene.me.seat) ?? scene.me;
    const killer = replay && figures?.find(({ seat }) => seat === replay.killer);
    // The kill-cam closes in on the two of them.
    const eye = killer ? { x: (me.x + killer.x) / 2, z: (me.z + killer.z) / 2 } : me;
    const { g, scale } = camera(this.view, eye, viewRadius * (killer ? 0.7 : 0.94));
    this.#eye = eye;
    this.scale = scale;

    drawGround(g, me, this.rules);
    drawSprites(g, sprites ?? [], now);
    for (const figure of figures ?? []) {
      drawFigure(g, figure === me && !replay ? { ...figure, aim: bearing } : figure, this.rules);
    }
    ring(g, me.x, me.z, playerRadius, "#fff", 0.14);
    if (killer) ring(g, killer.x, killer.z, 1.7 * playerRadius, "#ff7391", 0.14);

    if (scene.me.health < this.#health) {
      this.#animations.push({ start: now, millis: 350, draw: (g) => shade(g, this.#eye, 2 * playerRadius, "#ff304030") });
    }
    this.#health = scene.me.health;
    this.#animations = this.#animations.filter(({ start, millis }) => now - start < millis);
    for (const { start, millis, draw } of this.#animations) {
      const t = (now - start) / millis;
      g.globalAlpha = 1 - t * t;
      draw(g, t);
    }
    g.globalAlpha = 1;

    for (const { seat, x, z } of figures ?? []) {
      label(g, nameOf(scene, seat), x, z - 2.1 * playerRadius, 12 / scale, partyColour(seat, this.rules));
    }
    // Dusk hides things as they enter and leave the view.
    for (const inset of [1, 2, 3]) ring(g, me.x, me.z, viewRadius - inset / 2, `${NIGHT}50`, inset);
    shade(g, me, viewRadius - 0.3, NIGHT);
  }

  /**
   * @param {Scene} scene
   * @param {Picture | null} truth
   * @param {number} now
   */
  #paintTruth(scene, truth, now) {
    const eye = truth?.figures?.find(({ seat }) => seat === scene.me.seat);
    if (!truth || !eye) return void surface(this.truth);
    const { viewRadius, playerRadius } = this.rules;
    const { clientWidth: width, clientHeight: height } = this.truth;
    // The truth extends 12 m beyond the view, which the longer side must not exceed.
    const reach = Math.min(viewRadius + 2, ((viewRadius + 10) * Math.min(width, height)) / Math.max(width, height));
    const { g, scale } = camera(this.truth, eye, reach);

    drawGround(g, eye, this.rules);
    drawSprites(g, truth.sprites ?? [], now);
    for (const figure of truth.figures ?? []) drawFigure(g, figure, this.rules);
    shade(g, eye, viewRadius, `${NIGHT}90`);
    ring(g, eye.x, eye.z, viewRadius, "#7be0b860", 1 / scale);

    for (const [look, x, z, radius] of scene.sprites ?? []) {
      if (look === MOTH) ring(g, x / 100, z / 100, radius / 100, "#ffffff60", 1 / scale);
    }
    for (const { x, z } of scene.figures ?? []) ring(g, x, z, playerRadius * 1.2, "#fff", 1.5 / scale);
  }

  /** @param {Scene} scene */
  #paintRadar({ me, crowds, party }) {
    const { edge, viewRadius } = this.rules;
    const { g, scale } = camera(this.radar, { x: 0, z: 0 }, edge);
    disc(g, me.x, me.z, viewRadius, "#1c3d35");
    for (const { x, z, count } of crowds ?? []) disc(g, x, z, 1.4 * Math.sqrt(count), `${MOTH_COLOUR}50`);
    for (const { seat, x, z } of party ?? []) disc(g, x, z, 3 / scale, partyColour(seat, this.rules));
    ring(g, me.x, me.z, 3.5 / scale, "#fff", 1.5 / scale);
  }
}

// camera clears a canvas and centres it on the eye, with reach metres to its nearest side.
/** @type {(canvas: HTMLCanvasElement, eye: Place, reach: number) => {g: Pen, scale: number}} */
function camera(canvas, eye, reach) {
  const { g, width, height } = surface(canvas);
  const scale = Math.max(Math.min(width, height), 1) / (2 * reach);
  g.translate(width / 2, height / 2);
  g.scale(scale, scale);
  g.translate(-eye.x, -eye.z);
  g.lineCap = "round";
  return { g, scale };
}

/** @type {(g: Pen, centre: Place, radius: number, colour: string) => void} */
function burst(g, { x, z }, radius, colour) {
  for (let i = 0; i < 8; i++) {
    const [dx, dz] = [Math.cos((i * TAU) / 8), Math.sin((i * TAU) / 8)];
    line(g, x + dx * radius, z + dz * radius, x + dx * (radius + 0.4), z + dz * (radius + 0.4), colour, 0.14);
  }
}

/** @type {(g: Pen, text: string, x: number, z: number, size: number, colour: string) => void} */
function label(g, text, x, z, size, colour) {
  g.save();
  g.translate(x, z);
  g.scale(size / 12, size / 12);
  Object.assign(g, {
    font: 'bold 12px system-ui, "Liberation Sans", sans-serif', textAlign: "center",
    lineJoin: "round", lineWidth: 3, strokeStyle: NIGHT, fillStyle: colour,
  });
  g.strokeText(text, 0, 0, LABEL_WIDTH);
  g.fillText(text, 0, 0, LABEL_WIDTH);
  g.restore();
}
