// Numbers to codes and back, and blends. Each rounds as the server does.

import { signed } from "./bits.js";
import type { Field } from "./layout.js";
import type { Quat } from "./types.js";

const { abs, floor, fround, max, min, sqrt } = Math;
const turn = 2 * Math.PI;

export const maxFloat32 = 3.4028234663852886e38;

export function roundHalfAway(v: number): number {
  return v < 0 ? -Math.round(-v) : Math.round(v);
}

export function decodeFloat(f: Field, code: number): number {
  return fround((code + f.first) * f.step);
}

/** Reports whether a 32-bit float is within half a step of a field's range. */
export function containsFloat(f: Field, v: number): boolean {
  return v >= min(fround(f.lo - f.step / 2), decodeFloat(f, 0)) && v <= max(fround(f.hi + f.step / 2), decodeFloat(f, f.max));
}

export function encodeFloat(f: Field, v: number): number {
  const code = min(max(floor(v * (1 / f.step) - f.first + 0.5), 0), f.max);
  // Where codes lie closer together than 32-bit floats do, a decoded value must keep its code.
  if (decodeFloat(f, code) === v) return code;
  if (code > 0 && decodeFloat(f, code - 1) === v) return code - 1;
  return code < f.max && decodeFloat(f, code + 1) === v ? code + 1 : code;
}

export function decodeAngle(f: Field, code: number): number {
  return fround(signed(code, f.width) * (turn / (f.max + 1)));
}

export function encodeAngle(f: Field, v: number): number {
  return floor(v * ((f.max + 1) * (0.5 / Math.PI)) + 0.5) & f.max;
}

export function decodeRotation(f: Field, codes: readonly number[]): Quat {
  const half = f.max >> 1;
  const parts = codes.slice(f.at + 1, f.at + 4).map((code) => (min(code, 2 * half) - half) / (half * Math.SQRT2));
  const square = parts.reduce((sum, part) => sum + part * part, 0);
  parts.splice(codes[f.at], 0, sqrt(max(1 - square, 0)));
  const scale = square <= 1 ? 1 : 1 / sqrt(square);
  return { x: fround(parts[0] * scale), y: fround(parts[1] * scale), z: fround(parts[2] * scale), w: fround(parts[3] * scale) };
}

/** Returns the four codes of a quaternion, which is given as x, y, z, w. */
export function encodeRotation(f: Field, parts: readonly number[]): number[] {
  const half = f.max >> 1;
  const square = parts.reduce((sum, part) => sum + part * part, 0);
  if (square === 0) return [3, half, half, half];
  const dropped = parts.reduce((largest, part, i) => (abs(part) > abs(parts[largest]) ? i : largest), 0);
  const scale = (Math.sign(parts[dropped]) * half * Math.SQRT2) / sqrt(square);
  return [dropped, ...parts.filter((_, i) => i !== dropped).map((part) => Math.trunc(part * scale + half + 0.5))];
}

export function blendFloat(a: number, b: number, t: number): number {
  return fround(a + fround(fround(b - a) * t));
}

/** The IEEE remainder by a turn, for angles of under one and a half turns. */
function wrap(angle: number): number {
  return angle > Math.PI ? angle - turn : angle < -Math.PI ? angle + turn : angle;
}

export function blendAngle(a: number, b: number, t: number): number {
  const d = wrap((b - a) % turn);
  return d === 0 ? a : fround(wrap((a + d * t) % turn));
}

function dot(a: Quat, b: Quat): number {
  return fround(fround(fround(fround(a.x * b.x) + fround(a.y * b.y)) + fround(a.z * b.z)) + fround(a.w * b.w));
}

export function blendRotation(a: Quat, b: Quat, t: number): Quat {
  if (a.x === b.x && a.y === b.y && a.z === b.z && a.w === b.w) return a;
  const sign = dot(a, b) < 0 ? -1 : 1;
  const q = {
    x: blendFloat(a.x, sign * b.x, t),
    y: blendFloat(a.y, sign * b.y, t),
    z: blendFloat(a.z, sign * b.z, t),
    w: blendFloat(a.w, sign * b.w, t),
  };
  const length = fround(sqrt(dot(q, q)));
  return length === 0 ? a : { x: fround(q.x / length), y: fround(q.y / length), z: fround(q.z / length), w: fround(q.w / length) };
}
