import { generations, len, maxIndex, Reader } from "./bits.js";
import { EarshotError, malformed } from "./errors.js";
import { type Catalog, type Field, firstRef, grouped, type Layout, maxRefs, owned, Type } from "./layout.js";
import { encodeFloat, encodeRotation, maxFloat32, roundHalfAway } from "./quantize.js";
import { collectionBytes, readLane } from "./state.js";

export const maxDescription = 2 ** 20;
export const maxPayload = 2 ** 26;
const maxUint32 = 2 ** 32 - 1;
const maxCount = 256;
const maxDepth = 4;
const maxRecordBits = 8 * 2 ** 20;
const maxFootprint = 2 ** 24;
const keyTypes = [Type.Int, Type.Int64, Type.Uint64, Type.String, Type.LongString];

/** Returns the catalog that a description gives, if that keeps every rule and limit. */
export function readDescription(bytes: Uint8Array): Catalog {
  const r = new Reader(bytes);
  r.atMost(bytes.length, maxDescription);
  const layout = r.bits(8);
  if (layout !== 1) throw new EarshotError("version", `a schema of version ${layout}, where this client reads 1`);
  const record = (): Layout => readLayout(r, r.name(), 0, false);
  const catalog: Catalog = {
    version: r.count(0, maxUint32),
    oldest: r.count(0, maxUint32),
    kinds: readNamed(r, () => readLayout(r, r.name(), 0, true)),
    events: readNamed(r, () => ({ ...record(), reliable: r.flag() })),
    input: r.flag() ? record() : undefined,
    calls: readNamed(r, () => ({ ...record(), reply: r.flag() ? record() : undefined })),
    payloads: readNamed(r, () => ({ ...record(), upload: r.flag(), most: r.count(0, maxPayload) })),
  };
  r.finish();
  if (catalog.input?.collections.length) malformed("an input has a collection");
  if (catalog.payloads.some((p) => p.refs.length > 0 || p.most === 0)) malformed("a payload has a Ref, or no bytes");
  return catalog;
}

function readNamed<T extends { name: string }>(r: Reader, read: () => T): T[] {
  const list = Array.from({ length: r.count(0, maxCount) }, read);
  return new Set(list.map((item) => item.name)).size < list.length ? malformed("a name is repeated") : list;
}

function readLayout(r: Reader, name: string, depth: number, isKind: boolean): Layout {
  const blank = { codes: [], texts: [], collections: [] };
  const defaults = { ...blank, codes: [] };
  const l: Layout = { name, fields: [], lanes: [], refs: [], collections: [], blank, defaults, bits: 0, words: 0, footprint: 0 };
  l.fields.push(...readNamed(r, () => readField(r, l, depth, isKind)));
  l.footprint += 4 * l.words;
  const axes = l.fields.flatMap((f) => (f.axis ? [f.axis] : []));
  if (!["", "13", "123"].includes(axes.sort().join(""))) malformed(`"${name}" repeats an axis, or lacks X or Z`);
  if (l.refs.length > (depth > 0 ? 0 : maxRefs) || l.footprint > maxFootprint || l.bits > maxRecordBits) {
    malformed(`"${name}" has too many Refs, or is too large`);
  }
  return l;
}

/** Reads a field, and gives it its place in a layout. */
function readField(r: Reader, l: Layout, depth: number, isKind: boolean): Field {
  const name = r.name();
  const type = typeOf(r.bits(4));
  const f: Field = {
    ...{ name, type, need: 0, axis: 0, smooth: false, at: l.lanes.length, text: -1, max: 0, width: 0 },
    ...{ lo: 0, hi: 0, step: 0, first: 0, least: 0n, greatest: 0n, element: undefined },
  };
  const sound = readParameters(r, f, depth);
  f.width = len(f.max);
  f.axis = r.bits(2);
  f.need = [0, owned, grouped][r.atMost(r.bits(2), 2)];
  f.smooth = !r.flag() && type <= Type.Rotation;
  const hasDefault = r.flag();
  const placed = f.axis !== 0;
  if (
    !sound ||
    (!isKind && (placed || f.need !== 0)) ||
    (placed && (type !== Type.Float || f.need !== 0)) ||
    (hasDefault && (type === Type.Ref || type >= Type.LongString))
  ) {
    malformed(`the field "${name}" of "${l.name}" is faulty`);
  }
  const words = l.words;
  if (type >= Type.LongString) addCollection(l, f);
  else addLanes(l, f);
  r.spend(1024 + 16 * (l.words - words));
  if (hasDefault) for (const lane of l.lanes.slice(f.at)) readLane(r, lane, l.defaults);
  return f;
}

function typeOf(number: number): Type {
  return number >= 1 && number <= 14 ? number : malformed("a field is of an unknown type");
}

/** Reports whether the parameters keep the rules. */
function readParameters(r: Reader, f: Field, depth: number): boolean {
  switch (f.type) {
    case Type.Float:
      return readRange(r, f);
    case Type.Angle:
    case Type.Rotation:
      f.max = 2 ** r.atMost(r.bits(5), 24) - 1;
      return f.max >= 3;
    case Type.Int: {
      const zigzag = r.wideCount(0);
      f.least = (zigzag >> 1n) ^ -(zigzag & 1n);
      f.max = r.count(0, maxUint32);
      f.greatest = f.least + BigInt(f.max);
      f.first = Number(f.least);
      return f.greatest < 1n << 63n;
    }
    case Type.Bool:
      f.max = 1;
      return true;
    case Type.Ref:
    case Type.Float64:
      return true;
    case Type.Int64:
    case Type.Uint64:
      f.least = f.type === Type.Int64 ? -1n << 63n : 0n;
      f.greatest = f.least + (1n << 64n) - 1n;
      return true;
    default:
      f.max = r.count(0, f.type === Type.String ? 32767 : 2 ** 18);
      if (f.type >= Type.List) f.element = readLayout(r, f.name, r.atMost(depth + 1, maxDepth), false);
      return f.max > 0 && depth < (f.type === Type.String ? Infinity : maxDepth) && (f.type !== Type.Map || hasKey(f));
  }
}

function hasKey(map: Field): boolean {
  const key = map.element?.fields.at(0);
  return key !== undefined && keyTypes.includes(key.type);
}

function readRange(r: Reader, f: Field): boolean {
  const view = new DataView(r.bytes(24).buffer);
  [f.lo, f.hi, f.step] = [0, 8, 16].map((at) => view.getFloat64(at, true));
  f.first = roundHalfAway(f.lo / f.step);
  const last = roundHalfAway(f.hi / f.step);
  const steps = Math.max(-f.first, last);
  const finite = Math.max(-f.lo, f.hi, f.step) <= maxFloat32 && steps * f.step <= maxFloat32 * (1 + 2 ** -30);
  const sound = finite && f.lo <= f.hi && f.step >= 2 ** -149 && last - f.first <= maxUint32 && steps <= 2 ** 48;
  f.max = sound ? (last - f.first) >>> 0 : 0;
  return sound;
}

function addCollection(l: Layout, f: Field): void {
  f.at = l.collections.push(f) - 1;
  l.blank.collections = l.defaults.collections = [...l.blank.collections, undefined];
  l.bits += 7 + 2 * len(f.max + 1) + f.max * (f.element?.bits ?? 8);
  l.footprint += collectionBytes + f.max * Math.max(f.element?.footprint ?? 1, 1);
}

function addLanes(l: Layout, f: Field): void {
  const add = (max: number, byDefault: number, smooth = false): void => {
    const width = len(max);
    const angular = smooth && f.type !== Type.Float;
    l.lanes.push({ at: l.lanes.length, max, width, mask: 2 ** width - 1, need: f.need, smooth, angular, text: f.text });
    l.blank.codes.push(0);
    l.defaults.codes.push(byDefault);
    l.bits += width;
    l.words++;
  };
  switch (f.type) {
    case Type.Float:
      add(f.max, encodeFloat(f, 0), f.smooth);
      break;
    case Type.Rotation:
      encodeRotation(f, [0, 0, 0, 1]).forEach((code, i) => {
        add(i === 0 ? 3 : f.max, code, i > 0 && f.smooth);
      });
      break;
    case Type.Int:
      add(f.max, Math.min(Math.max(-f.first, 0), f.max));
      break;
    case Type.String:
      f.text = l.blank.texts.length;
      l.blank.texts = [...l.blank.texts, ""];
      l.defaults.texts = [...l.defaults.texts, ""];
      l.bits += 8 * f.max;
      l.words += Math.ceil(f.max / 4);
      add(f.max, 0);
      break;
    case Type.Ref:
      f.need |= firstRef << (l.refs.push(f) - 1);
      add(maxIndex, 0);
      add(generations - 1, 0);
      break;
    case Type.Angle:
    case Type.Bool:
      add(f.max, 0, f.smooth);
      break;
    default:
      add(maxUint32, 0);
      add(maxUint32, 0);
  }
}
