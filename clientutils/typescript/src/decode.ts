// States to the game's objects.

import type { Binding, BoundField } from "./binding.js";
import { allFields, type Collection, type Element, shows, type State, Type } from "./layout.js";
import { blendAngle, blendFloat, blendRotation, decodeAngle, decodeFloat, decodeRotation } from "./quantize.js";
import { target } from "./state.js";
import { decodeText } from "./text.js";
import type { Fields, FieldValue, Key, Quat } from "./types.js";

/** Converts between 64-bit values and their two lanes. */
export const wide = new DataView(new ArrayBuffer(8));

export function decode(b: Binding, state: State, shape = allFields): Fields {
  const value = { ...b.template }; // which makes even "__proto__" an ordinary property
  for (const f of b.fields) if (shows(shape, f)) value[f.name] = decodeField(f, state);
  return value;
}

/** Decodes `from`, with each smooth field that both show blended the share `t` of the way to `to`. */
export function decodeBetween(b: Binding, from: State & { shape: number }, to: State & { shape: number }, t: number): Fields {
  const value = { ...b.template };
  for (const f of b.fields) {
    if (!shows(from.shape, f)) continue;
    const start = decodeField(f, from);
    value[f.name] = f.smooth && shows(to.shape, f) ? blendField(f, start, decodeField(f, to), t) : start;
  }
  return value;
}

export function blendField(f: BoundField, a: FieldValue, b: FieldValue, t: number): FieldValue {
  if (f.type === Type.Float) return blendFloat(a as number, b as number, t);
  return f.type === Type.Angle ? blendAngle(a as number, b as number, t) : blendRotation(a as Quat, b as Quat, t);
}

/** Zeroes each Ref of a value whose target is not `known`. */
export function keepRefs(b: Binding, value: Fields, known: (key: Key) => boolean): Fields {
  for (const { name } of b.layout.refs) {
    const key = value[name];
    if (typeof key === "number" && key !== 0 && !known(key)) value[name] = 0;
  }
  return value;
}

export function decodeField(f: BoundField, state: State): FieldValue {
  const { codes } = state;
  switch (f.type) {
    case Type.Float:
      return decodeFloat(f, codes[f.at]);
    case Type.Angle:
      return decodeAngle(f, codes[f.at]);
    case Type.Rotation:
      return decodeRotation(f, codes);
    case Type.Int:
      return f.big ? f.least + BigInt(codes[f.at]) : f.first + codes[f.at];
    case Type.Bool:
      return codes[f.at] === 1;
    case Type.String:
      return state.texts[f.text];
    case Type.Ref:
      return target(state, f);
    case Type.Int64:
    case Type.Uint64:
    case Type.Float64:
      return decodeWide(f, codes);
    default: {
      const c = state.collections.at(f.at);
      return c ? (c.decoded ??= decodeItems(f, c.items)) : empty(f);
    }
  }
}

function decodeWide(f: BoundField, codes: readonly number[]): number | bigint {
  wide.setUint32(4, codes[f.at]);
  wide.setUint32(0, codes[f.at + 1]);
  if (f.type !== Type.Float64) return f.type === Type.Int64 ? wide.getBigInt64(0) : wide.getBigUint64(0);
  return Number.isFinite(wide.getFloat64(0)) ? wide.getFloat64(0) : 0;
}

const noBytes = new Uint8Array();
const noElements = Object.freeze([]);
const noEntries = new Map<never, never>();

function empty(f: BoundField): FieldValue {
  return f.type === Type.LongString ? "" : f.type === Type.Bytes ? noBytes : f.type === Type.List ? noElements : noEntries;
}

function decodeItems({ type, binding, key }: BoundField, items: Collection["items"]): FieldValue {
  if (!binding) {
    const bytes = items as Uint8Array;
    return type === Type.Bytes ? bytes.slice() : decodeText(bytes); // the original is still a baseline
  }
  const elements = items as readonly Element[];
  const decodeElement = (e: Element): Fields => (e.decoded ??= decode(binding, e));
  return key
    ? new Map(elements.map((e) => [decodeField(key, e) as number | bigint | string, decodeElement(e)]))
    : elements.map(decodeElement);
}
