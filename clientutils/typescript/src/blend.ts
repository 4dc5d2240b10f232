// What prediction does with the game's own values. None of it changes one that it is given.

import type { Binding } from "./binding.js";
import { signed } from "./bits.js";
import { blendField, decodeField } from "./decode.js";
import { encodeField } from "./encode.js";
import { EarshotError } from "./errors.js";
import { copyState, grouped, owned, shows, Type } from "./layout.js";
import type { Fields, FieldValue } from "./types.js";

/** Returns the share `t` of the way from `past` to `live`. Fields that do not blend are up to date. */
export function towards(b: Binding, past: Fields, live: Fields, t: number): Fields {
  const value = { ...live };
  if (Math.fround(t) < 1) {
    const back = Math.fround(1 - Math.max(Math.fround(t), 0));
    for (const f of b.smooth) value[f.name] = blendField(f, live[f.name], past[f.name], back);
  }
  return value;
}

/** Returns what `run` does, or none if a value was out of range. */
function inRange<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof EarshotError) return undefined;
    throw error;
  }
}

function isZero(v: FieldValue): boolean {
  return typeof v === "object" ? "w" in v && !(v.x || v.y || v.z || v.w) : !v;
}

/** Returns a value as the server would store it, or none if it would refuse it. Collections that `before` has too are passed over. */
export function round(b: Binding, value: Fields, before: Readonly<Fields>): Fields | undefined {
  const rounded = { ...b.template, ...value };
  const state = copyState(b.layout.blank);
  return inRange(() => {
    for (const f of b.fields) {
      const v = rounded[f.name];
      const hidden = (f.need & (owned | grouped)) !== 0 && isZero(v);
      if (hidden || (f.type >= Type.LongString && v === before[f.name])) continue;
      encodeField(b, f, v, state);
      rounded[f.name] = decodeField(f, state);
    }
    return rounded;
  });
}

/** Reports whether the smooth fields that a shape shows are within a step of each other in two values. */
export function agree(b: Binding, x: Fields, y: Fields, shape: number): boolean {
  const codes = (value: Fields): number[] => {
    const state = copyState(b.layout.blank);
    for (const f of b.smooth) if (shows(shape, f)) encodeField(b, f, value[f.name], state);
    return state.codes;
  };
  const both = inRange(() => [codes(x), codes(y)]);
  return (
    both !== undefined &&
    b.layout.lanes.every(({ at, smooth, width }) => !smooth || Math.abs(signed(both[0][at] - both[1][at], width)) <= 1)
  );
}

/** Hides a jump by drawing a blend from where a value was last seen to where it now is. */
export class Smoother {
  #from: Fields | undefined;
  #elapsed = 0;

  constructor(readonly duration: number) {}

  get active(): boolean {
    return this.#from !== undefined;
  }

  /** With no value, it ends any ease at once. */
  begin(seen: Fields | undefined): void {
    this.#from = this.duration > 0 ? seen : undefined;
    this.#elapsed = 0;
  }

  advance(dt: number): void {
    this.#elapsed += dt;
    if (this.#elapsed >= this.duration) this.#from = undefined;
  }

  render(b: Binding, live: Fields): Fields {
    return this.#from ? towards(b, this.#from, live, this.#elapsed / this.duration) : live;
  }
}
