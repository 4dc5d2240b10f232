// Turns keys, the mouse and fingers into a tick's controls.

import { nearest } from "./actions.js";
import type { View } from "./client.js";
import { element } from "./dom.js";
import type { Controls } from "./schema.js";
import type { Point } from "./step.js";

/** Each of these keys presses a button of the page. */
const shortcuts = new Map([
  ["KeyE", "use"],
  ["KeyC", "craft"],
  ["KeyR", "home"],
  ["KeyH", "help"],
]);
const bowRange = 35;

/** Returns how far a pointer is from the middle of an element, in halves of its width. */
function offset(event: PointerEvent, from: HTMLElement): Point {
  const { left, top, width, height } = from.getBoundingClientRect();
  return { x: (2 * (event.clientX - left)) / width - 1, z: (2 * (event.clientY - top) - height) / width };
}

/** Scales a vector to a length of 1, or if it is shorter than `full`, in proportion. */
function limited({ x, z }: Point, full: number): Point {
  const length = Math.max(Math.hypot(x, z), full);
  return { x: x / length, z: z / length };
}

/** Reports where a pointer is while it is down on an element, and then undefined. */
function follow(target: HTMLElement, moved: (to: Point | undefined) => void): void {
  target.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    target.setPointerCapture(event.pointerId);
    moved(offset(event, target));
  });
  target.addEventListener("pointermove", (event) => {
    if (target.hasPointerCapture(event.pointerId)) moved(offset(event, target));
  });
  for (const end of ["pointerup", "pointercancel"]) {
    target.addEventListener(end, () => {
      moved(undefined);
    });
  }
}

export class Controller {
  readonly #held = new Set<string>();
  #stick: Point | undefined;
  #pointing: Point | undefined;
  #facing: Point = { x: 0, z: -1 };
  /** What has been pressed since the last tick, so that even the shortest press counts. */
  readonly #pressed = new Set<string>();
  #pointed: Point | undefined;

  constructor() {
    addEventListener("keydown", (event) => {
      this.#keyDown(event);
    });
    addEventListener("keyup", ({ code }) => this.#held.delete(code));
    addEventListener("blur", () => {
      this.#held.clear();
    });
    follow(element("world", HTMLCanvasElement), (to) => {
      this.#pointing = to;
      this.#pointed = to ?? this.#pointed;
    });
    const knob = element("knob", HTMLElement);
    follow(element("stick", HTMLElement), (to) => {
      this.#stick = to && limited(to, 0.6);
      knob.style.translate = this.#stick ? `${70 * this.#stick.x}% ${70 * this.#stick.z}%` : "";
    });
    element("home", HTMLButtonElement).addEventListener("click", () => this.#pressed.add("home"));
  }

  #keyDown(event: KeyboardEvent): void {
    const { code, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target instanceof HTMLInputElement) return;
    if (document.querySelector("dialog[open]") || (target instanceof HTMLButtonElement && ["Enter", "Space"].includes(code))) return;
    const button = shortcuts.get(code);
    if (event.key === "Enter") {
      event.preventDefault();
      element("line", HTMLInputElement).focus();
    } else if (!button) {
      this.#held.add(code);
      this.#pressed.add(code);
    } else if (!event.repeat) {
      element(button, HTMLButtonElement).click();
    }
  }

  /** Call it once a tick. */
  read(view: View | undefined): Controls {
    const down = (...codes: string[]): number => Number(codes.some((code) => this.#held.has(code) || this.#pressed.has(code)));
    const move = this.#stick ?? {
      x: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
      z: down("KeyS", "ArrowDown") - down("KeyW", "ArrowUp"),
    };
    if (move.x !== 0 || move.z !== 0) this.#facing = move;
    const target = this.#pointing ?? this.#pointed ?? (view && down("Space") ? this.#towardsWolf(view) : undefined);
    const aim = limited(target ?? { x: 0, z: 0 }, Number.EPSILON);
    const recall = this.#pressed.has("home");
    this.#pressed.clear();
    this.#pointed = undefined;
    return { moveX: move.x, moveZ: move.z, aimX: aim.x, aimZ: aim.z, shoot: target !== undefined, recall };
  }

  #towardsWolf({ me, wolves }: View): Point {
    const wolf = nearest(me, wolves.values(), bowRange);
    return wolf ? { x: wolf.x - me.x, z: wolf.z - me.z } : this.#facing;
  }
}
