// The keys and the pointer.

const ACTIONS = {
  KeyW: "up", KeyA: "left", KeyS: "down", KeyD: "right",
  ArrowUp: "up", ArrowLeft: "left", ArrowDown: "down", ArrowRight: "right",
  Space: "fire", KeyR: "reload",
};

export class Controls {
  #held = new Set();
  #tapped = new Set(); // since the last tick, so that a quick tap is never missed
  #pointer = { x: 1, y: 0 }; // in pixels from the view's centre

  constructor(view) {
    const press = (action) => {
      this.#held.add(action);
      this.#tapped.add(action);
    };
    const point = ({ clientX, clientY }) => {
      const { left, top, width, height } = view.getBoundingClientRect();
      this.#pointer = { x: clientX - left - width / 2, y: clientY - top - height / 2 };
    };
    addEventListener("keydown", (event) => {
      const { code, target } = event;
      const editing = target.type === "text" || (target.type && !code.startsWith("Key"));
      if (!ACTIONS[code] || editing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      press(ACTIONS[code]);
    });
    addEventListener("keyup", ({ code }) => this.#held.delete(ACTIONS[code]));
    addEventListener("pointermove", point);
    view.addEventListener("pointerdown", (event) => {
      point(event);
      if (event.button === 0) press("fire");
    });
    addEventListener("pointerup", () => this.#held.delete("fire"));
    addEventListener("blur", () => this.#held.clear());
  }

  read(painter) {
    const on = (action) => this.#held.has(action) || this.#tapped.has(action);
    const aim = painter.toArena(this.#pointer);
    return {
      dx: on("right") - on("left"), dz: on("down") - on("up"),
      aimX: aim.x, aimZ: aim.z, fire: on("fire"), reload: on("reload"),
    };
  }

  bearing() {
    return Math.atan2(this.#pointer.y, this.#pointer.x);
  }

  forgetTaps() {
    this.#tapped.clear();
  }
}
