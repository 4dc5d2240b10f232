// The game's objects to states. A value of the wrong type, or out of range, is a "range" error.

import type { Binding, BoundField } from "./binding.js";
import { wide } from "./decode.js";
import { EarshotError } from "./errors.js";
import { type Collection, copyState, type State, Type } from "./layout.js";
import { containsFloat, encodeAngle, encodeFloat, encodeRotation } from "./quantize.js";
import { setTarget } from "./state.js";
import { compareBytes, decodeText, encodeText } from "./text.js";

function isObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null;
}

/** A field that the value lacks is sent as its default. */
export function encode(b: Binding, value: unknown): State {
  const { name, defaults } = b.layout;
  if (!isObject(value)) throw new EarshotError("range", `a "${name}" must be an object`);
  const unknown = b.untyped ? Object.keys(value).find((key) => !Object.hasOwn(b.template, key)) : undefined;
  if (unknown !== undefined) throw new EarshotError("range", `"${name}" has no field "${unknown}"`);
  const state = copyState(defaults);
  for (const f of b.fields) {
    // A class may have its fields as getters, but every object inherits a "constructor".
    const has = f.name in Object.prototype ? Object.hasOwn(value, f.name) : value[f.name] !== undefined;
    if (has) encodeField(b, f, value[f.name], state);
  }
  return state;
}

export function encodeField(b: Binding, f: BoundField, v: unknown, state: State): void {
  const { codes } = state;
  const refuse = (want: string): never => {
    const was = typeof v === "number" || typeof v === "bigint" ? `, not ${v}` : "";
    throw new EarshotError("range", `${b.layout.name}.${f.name} must be ${want}${was}`);
  };
  const float32 = (n: unknown): number => (typeof n === "number" && Number.isFinite(Math.fround(n)) ? Math.fround(n) : refuse("finite"));
  switch (f.type) {
    case Type.Float:
      codes[f.at] = containsFloat(f, float32(v)) || f.clamp ? encodeFloat(f, float32(v)) : refuse(`from ${f.lo} to ${f.hi}`);
      return;
    case Type.Angle:
      codes[f.at] = encodeAngle(f, float32(v));
      return;
    case Type.Rotation:
      codes.splice(f.at, 4, ...encodeRotation(f, isObject(v) ? [v.x, v.y, v.z, v.w].map(float32) : refuse("a Quat")));
      return;
    case Type.Bool:
      codes[f.at] = typeof v === "boolean" ? Number(v) : refuse("a boolean");
      return;
    case Type.Ref:
      setTarget(state, f, typeof v === "number" && Number.isInteger(v) && v >= 0 && v < 2 ** 40 ? v : refuse("a key"));
      return;
    case Type.Int:
      codes[f.at] = Number((integer(f, v) ?? refuse(`an integer from ${f.least} to ${f.greatest}`)) - f.least);
      return;
    case Type.Int64:
    case Type.Uint64:
    case Type.Float64:
      if (f.type === Type.Float64) wide.setFloat64(0, typeof v === "number" && Number.isFinite(v) ? v : refuse("finite"));
      else wide.setBigUint64(0, integer(f, v) ?? refuse(`an integer from ${f.least} to ${f.greatest}`));
      codes.splice(f.at, 2, wide.getUint32(4), wide.getUint32(0));
      return;
    case Type.String: {
      const bytes = text(f, v) ?? refuse(`a string of at most ${f.max} bytes`);
      codes[f.at] = bytes.length;
      state.texts = state.texts.with(f.text, decodeText(bytes));
      return;
    }
    default: {
      const items = itemsOf(f, v);
      if (!items || items.length > f.max) return refuse(`${collectionNames[f.type - Type.LongString]}, at most ${f.max} long`);
      state.collections = state.collections.with(f.at, items.length > 0 ? { items, footprint: 0 } : undefined);
    }
  }
}

const collectionNames = ["a string", "a Uint8Array", "an array", "a Map"];

function integer(f: BoundField, v: unknown): bigint | undefined {
  if (typeof v !== "bigint" && !(typeof v === "number" && Number.isInteger(v))) return undefined;
  const n = BigInt(v);
  const nearest = n < f.least ? f.least : n > f.greatest ? f.greatest : n;
  return nearest === n || f.clamp ? nearest : undefined;
}

/** Clamping cuts between characters. */
function text(f: BoundField, v: unknown): Uint8Array | undefined {
  if (typeof v !== "string") return undefined;
  const bytes = encodeText(v);
  if (bytes.length <= f.max) return bytes;
  let end = f.max;
  while (end > Math.max(f.max - 3, 0) && (bytes[end] & 0xc0) === 0x80) end--;
  return f.clamp ? bytes.subarray(0, end) : undefined;
}

function itemsOf(f: BoundField, v: unknown): Collection["items"] | undefined {
  const { binding, key } = f;
  if (!binding) return f.type === Type.LongString ? text(f, v) : v instanceof Uint8Array ? v : undefined;
  if (!key) return Array.isArray(v) ? Array.from(v, (element) => encode(binding, element)) : undefined;
  if (!(v instanceof Map)) return undefined;
  const entries = Array.from(v as Map<unknown, unknown>, ([k, element]) => {
    const state = encode(binding, element);
    encodeField(binding, key, k, state);
    return { state, order: typeof k === "string" ? encodeText(k) : (k as number | bigint) };
  });
  entries.sort(({ order: a }, { order: b }) => (a instanceof Uint8Array && b instanceof Uint8Array ? compareBytes(a, b) : a < b ? -1 : 1));
  return entries.map((entry) => entry.state);
}
