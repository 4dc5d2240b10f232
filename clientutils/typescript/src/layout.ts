import type { Fields, FieldValue } from "./types.js";

/** A field's type, by its number on the wire. */
export const enum Type {
  Float = 1,
  Angle,
  Rotation,
  Int,
  Bool,
  String,
  Ref,
  Int64,
  Uint64,
  Float64,
  LongString,
  Bytes,
  List,
  Map,
}

/** The bits of a shape, which says why the client has an entity and which fields it is shown. */
export const near = 1;
export const subscribed = 2;
export const followed = 4;
export const owned = 8;
export const grouped = 16;
export const firstRef = 32;
export const maxRefs = 8;
export const controlled = firstRef << maxRefs;
export const allFields = 0xffff;

export function shows(shape: number, part: { readonly need: number }): boolean {
  return (shape & part.need) === part.need;
}

export interface Field {
  name: string;
  type: Type;
  /** The bits of a shape that show it. */
  need: number;
  axis: number;
  smooth: boolean;
  /** Its first lane, or its place among the collections. */
  at: number;
  /** A short string's place among the texts. */
  text: number;
  /** The greatest code, or the greatest length. */
  max: number;
  width: number;
  /** A float's bounds and step, and how many steps from 0 its code 0 is. */
  lo: number;
  hi: number;
  step: number;
  first: number;
  /** An integer's range. */
  least: bigint;
  greatest: bigint;
  element: Layout | undefined;
}

export interface Lane {
  /** Its place in a state's codes. */
  readonly at: number;
  readonly max: number;
  readonly width: number;
  /** 2^width − 1. */
  readonly mask: number;
  readonly need: number;
  readonly smooth: boolean;
  readonly angular: boolean;
  /** Its place among the texts, or −1 unless it is a string's. */
  readonly text: number;
}

/** A record as it travels. */
export interface Layout {
  readonly name: string;
  readonly fields: Field[];
  readonly lanes: Lane[];
  readonly refs: Field[];
  readonly collections: Field[];
  /** The state whose codes are all 0. */
  readonly blank: State;
  /** The state to send for fields that the client lacks. */
  readonly defaults: State;
  /** The most bits in a value. */
  bits: number;
  /** The 32-bit words that a state would take, with its strings at their longest. */
  words: number;
  /** The most bytes that a state and its collections would take, packed so. */
  footprint: number;
}

/** A quantised value. Its texts and collections are replaced and never changed, so states share them. */
export interface State {
  readonly codes: number[];
  texts: readonly string[];
  collections: Collections;
}

/** An element of a list or a map, which never changes. */
export interface Element extends State {
  decoded?: Fields;
}

/** A collection that is not empty, which never changes. */
export interface Collection {
  readonly items: Uint8Array | readonly Element[];
  /** About the bytes of memory that it takes. */
  readonly footprint: number;
  decoded?: FieldValue;
}

export type Collections = readonly (Collection | undefined)[];

/** A whole schema. Each record is numbered by its place in its list. */
export interface Catalog {
  readonly version: number;
  readonly oldest: number;
  readonly kinds: readonly Layout[];
  readonly events: readonly (Layout & { readonly reliable: boolean })[];
  readonly input: Layout | undefined;
  readonly calls: readonly (Layout & { readonly reply: Layout | undefined })[];
  readonly payloads: readonly (Layout & { readonly upload: boolean; readonly most: number })[];
}

export function copyState(state: State): State {
  return { codes: state.codes.slice(), texts: state.texts, collections: state.collections };
}
