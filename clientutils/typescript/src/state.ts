// States and their collections, to and from bits.

import { generations, type Reader, type Writer } from "./bits.js";
import { malformed } from "./errors.js";
import {
  type Collection,
  type Collections,
  copyState,
  type Element,
  type Field,
  type Lane,
  type Layout,
  shows,
  type State,
} from "./layout.js";
import { compareBytes, decodeText, encodeText } from "./text.js";

/** About what a collection takes less its content, and a state less its lanes, in bytes. */
export const collectionBytes = 128;
export const stateBytes = 96;

export function readLane(r: Reader, lane: Lane, state: State): void {
  const code = (state.codes[lane.at] = r.atMost(r.bits(lane.width), lane.max));
  if (lane.text >= 0) state.texts = state.texts.with(lane.text, decodeText(r.bytes(code)));
}

/** Reads each lane that a shape shows, whole. */
export function readLanes(r: Reader, l: Layout, shape: number): State {
  const state = copyState(l.blank);
  for (const lane of l.lanes) if (shows(shape, lane)) readLane(r, lane, state);
  return state;
}

export function writeLanes(w: Writer, l: Layout, state: State, shape: number): void {
  for (const lane of l.lanes) {
    if (!shows(shape, lane)) continue;
    w.bits(state.codes[lane.at], lane.width);
    if (lane.text >= 0) w.bytes(encodeText(state.texts[lane.text]));
  }
}

/** Reads the content of an event, a reply or a payload's header. */
export function readValue(r: Reader, l: Layout): State {
  r.spend(4 * l.words);
  const state = readLanes(r, l, 0);
  state.collections = readEdits(r, l, 0, state.collections);
  for (const ref of l.refs) setTarget(state, ref, r.key());
  return state;
}

export function writeValue(w: Writer, l: Layout, state: State): void {
  writeLanes(w, l, state, 0);
  for (const f of l.collections) {
    const items = state.collections[f.at]?.items;
    w.flag(items !== undefined);
    if (!items) continue;
    w.flag(true); // one edit, which keeps and removes nothing
    w.count(0, 3);
    w.count(0, 0);
    w.count(items.length, 0);
    if (items instanceof Uint8Array) w.bytes(items);
    else if (f.element) for (const item of items) writeValue(w, f.element, item);
    w.flag(false);
  }
  for (const ref of l.refs) {
    w.count(state.codes[ref.at], 8);
    w.count(state.codes[ref.at + 1], 0);
  }
}

export function target(state: State, ref: Field): number {
  return state.codes[ref.at] * generations + state.codes[ref.at + 1];
}

export function setTarget(state: State, ref: Field, key: number): void {
  state.codes[ref.at] = Math.floor(key / generations);
  state.codes[ref.at + 1] = key % generations;
}

/** Returns the collections with those that a shape hides empty. */
export function shown(l: Layout, shape: number, collections: Collections): Collections {
  for (const f of l.collections) {
    if (collections[f.at] && !shows(shape, f)) collections = collections.with(f.at, undefined);
  }
  return collections;
}

/** Reads the edits to each collection that a shape shows. Those without any are the very ones of `base`. */
export function readEdits(r: Reader, l: Layout, shape: number, base: Collections): Collections {
  let collections = shown(l, shape, base);
  for (const f of l.collections) {
    if (shows(shape, f) && r.flag()) collections = collections.with(f.at, readCollection(r, f, base[f.at]?.items));
  }
  return collections;
}

function readCollection(r: Reader, f: Field, old: Collection["items"] | undefined): Collection | undefined {
  const l = f.element;
  if (l) {
    const each = 4 * Math.max(l.words, 1) + 8 * l.collections.length;
    const items = patch(r, f, each, (old ?? []) as readonly Element[], (from) => readElement(r, l, from));
    const footprint = items.reduce((sum, item) => sum + stateBytes + each + footprintOf(item.collections), collectionBytes);
    return items.length > 0 ? { items, footprint } : undefined;
  }
  const bytes = patch(r, f, 1, (old ?? []) as ArrayLike<number>, () => r.bits(8));
  return bytes.length > 0 ? { items: Uint8Array.from(bytes), footprint: collectionBytes + bytes.length } : undefined;
}

/** Applies a list of edits. `read` is given the removed element that an added one replaces, if any. */
function patch<T>(r: Reader, f: Field, each: number, old: ArrayLike<T>, read: (from: T | undefined) => T): T[] {
  const items: T[] = [];
  let used = 0;
  const grow = (n: number): void => {
    r.spend(n * each);
    if (items.length + n > f.max) malformed("a collection is too long");
  };
  const keep = (n: number): void => {
    grow(n);
    while (n-- > 0) items.push(old[used++]);
  };
  while (r.flag()) {
    keep(r.count(3, old.length - used));
    const removed = r.count(0, old.length - used);
    const added = r.count(0, f.max);
    grow(added);
    for (let i = 0; i < added; i++) items.push(read(i < removed ? old[used + i] : undefined));
    used += removed;
  }
  keep(old.length - used);
  return items;
}

function readElement(r: Reader, l: Layout, from: Element | undefined): Element {
  if (l.bits === 0 && !from) return l.blank; // any number of these fit in a packet
  r.spend(stateBytes);
  const state = from ? copyState(from) : readLanes(r, l, 0);
  if (from) for (const lane of l.lanes) if (r.flag()) readLane(r, lane, state);
  state.collections = readEdits(r, l, 0, state.collections);
  return state;
}

export function footprintOf(collections: Collections): number {
  let bytes = 0;
  for (const c of collections) bytes += c?.footprint ?? 0;
  return bytes;
}

/** Compares two states of one layout. */
export function sameState(a: State, b: State): boolean {
  for (let i = 0; i < a.codes.length; i++) if (a.codes[i] !== b.codes[i]) return false;
  return (a.texts === b.texts || a.texts.every((text, i) => text === b.texts[i])) && sameCollections(a.collections, b.collections);
}

export function sameCollections(a: Collections, b: Collections): boolean {
  return a === b || a.every((c, i) => sameItems(c?.items, b[i]?.items));
}

function sameItems(a: Collection["items"] | undefined, b: Collection["items"] | undefined): boolean {
  if (a === b || !a || a.length !== b?.length) return a === b;
  if (a instanceof Uint8Array) return compareBytes(a, b as Uint8Array) === 0;
  return a.every((item, i) => item === b[i] || sameState(item, b[i] as Element));
}
