// The keys, the mouse and the touch sticks.

import { $ } from "./dom.js";

/** @typedef {"up" | "down" | "left" | "right" | "fire" | "reload"} Action */

/** @type {Record<string, Action | undefined>} */
const KEYS = {
  KeyW: "up", KeyA: "left", KeyS: "down", KeyD: "right",
  ArrowUp: "up", ArrowLeft: "left", ArrowDown: "down", ArrowRight: "right",
  Space: "fire", KeyR: "reload",
};

const DEAD_ZONE = 12; // pixels from a stick's centre
const KNOB_REACH = 30; // pixels
const STICK_AIM = 200; // pixels: far enough ahead that a step does not turn the aim

export class Controls {
  /**
   * What each key or pointer holds down. An action lasts until all have let go.
   * @type {Map<string | number, Action[]>}
   */
  #held = new Map();
  /**
   * Pressed since the last tick, so that a quick tap is never missed.
   * @type {Set<Action>}
   */
  #tapped = new Set();
  #aim = { x: STICK_AIM, y: 0 }; // in pixels from the view's centre

  constructor() {
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => {
      if (this.#held.delete(event.code)) event.preventDefault(); // or Space would tick a checkbox
    });
    addEventListener("blur", () => this.#held.clear());

    const view = $("view");
    addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse") this.#aim = offset(event, view);
    });
    this.#drag(view, (at) => {
      this.#aim = at;
      return ["fire"];
    });
    this.#drag($("reload"), () => ["reload"]);
    this.#stick($("walk"), (x, y) => [...along(x, "left", "right"), ...along(y, "up", "down")]);
    this.#stick($("aim"), (x, y) => {
      this.#aim = { x: x * STICK_AIM, y: y * STICK_AIM };
      return ["fire"];
    });

    // A device may have both a mouse and a touch screen: show the controls last used.
    const { classList } = document.body;
    classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
    $("stage").addEventListener("pointerdown", ({ pointerType }) => classList.toggle("touch", pointerType !== "mouse"));
    $("stage").addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /**
   * @param {(offset: Offset) => Place} toArena
   * @returns {ControlState}
   */
  read(toArena) {
    const on = new Set([...this.#tapped, ...[...this.#held.values()].flat()]);
    const aim = toArena(this.#aim);
    return {
      dx: Number(on.has("right")) - Number(on.has("left")),
      dz: Number(on.has("down")) - Number(on.has("up")),
      aimX: aim.x, aimZ: aim.z, fire: on.has("fire"), reload: on.has("reload"),
    };
  }

  bearing() {
    return Math.atan2(this.#aim.y, this.#aim.x);
  }

  forgetTaps() {
    this.#tapped.clear();
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const action = KEYS[event.code];
    if (!action || event.target === $("name") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault(); // or a slider with the focus would move too
    this.#hold(event.code, [action]);
  }

  /**
   * @param {string | number} source a key's code or a pointer's id
   * @param {Action[]} actions
   */
  #hold(source, actions) {
    if (!this.#held.has(source)) actions.forEach((action) => this.#tapped.add(action));
    this.#held.set(source, actions);
  }

  /**
   * Holds actions for as long as a pointer that went down on an element stays down.
   * @param {HTMLElement} element
   * @param {(at: Offset) => Action[]} actionsAt
   */
  #drag(element, actionsAt) {
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      $("name").blur();
      element.setPointerCapture(event.pointerId);
      this.#hold(event.pointerId, actionsAt(offset(event, element)));
    });
    element.addEventListener("pointermove", (event) => {
      if (this.#held.has(event.pointerId)) this.#hold(event.pointerId, actionsAt(offset(event, element)));
    });
    for (const end of /** @type {const} */ (["pointerup", "pointercancel", "lostpointercapture"])) {
      element.addEventListener(end, ({ pointerId }) => {
        this.#held.delete(pointerId);
        element.style.removeProperty("--knob");
      });
    }
  }

  /**
   * @param {HTMLElement} element
   * @param {(x: number, y: number) => Action[]} actionsToward takes a unit vector
   */
  #stick(element, actionsToward) {
    this.#drag(element, ({ x, y }) => {
      const length = Math.hypot(x, y);
      const scale = KNOB_REACH / Math.max(length, KNOB_REACH);
      element.style.setProperty("--knob", `${x * scale}px ${y * scale}px`);
      return length < DEAD_ZONE ? [] : actionsToward(x / length, y / length);
    });
  }
}

/**
 * Returns a pointer's place, from an element's centre.
 * @param {PointerEvent} event
 * @param {HTMLElement} element
 */
function offset({ clientX, clientY }, element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
}

/**
 * Rounds one axis of a unit vector, so that eight directions get equal shares.
 * @param {number} part
 * @param {Action} negative
 * @param {Action} positive
 */
function along(part, negative, positive) {
  if (Math.abs(part) < Math.sin(Math.PI / 8)) return [];
  return [part < 0 ? negative : positive];
}
