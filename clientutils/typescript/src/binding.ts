// Matches the client's schema to the server's by name.

import { decodeField } from "./decode.js";
import { EarshotError } from "./errors.js";
import { type Catalog, type Field, type Layout, Type } from "./layout.js";
import type { Fields, FieldValue } from "./types.js";

/** One of the server's fields, which the game has too. */
export interface BoundField extends Field {
  /** The game has it as a bigint. */
  readonly big: boolean;
  /** A value that is out of range is sent as the nearest, and not refused. */
  readonly clamp: boolean;
  readonly binding: Binding | undefined;
  /** A map's key, which `binding` leaves out. */
  readonly key: BoundField | undefined;
}

/** How one of the server's records meets the game's objects. */
export interface Binding {
  readonly layout: Layout;
  readonly fields: readonly BoundField[];
  readonly smooth: readonly BoundField[];
  /** Each of the game's fields: zero, as when it is hidden, or its default if the server lacks it. */
  readonly template: Readonly<Fields>;
  /** No compiler has checked the names of the game's fields. */
  readonly untyped: boolean;
}

/** Bindings by the server's numbers, with none for what the game lacks. */
export type Bindings = readonly (Binding | undefined)[];

export interface Match {
  readonly catalog: Catalog;
  readonly kinds: Bindings;
  readonly events: Bindings;
  readonly input: Binding | undefined;
  readonly calls: Bindings;
  readonly replies: Bindings;
  readonly payloads: Bindings;
}

/** Binds the game's schema to the server's. A game that has none takes the server's. */
export function match(catalog: Catalog, own: Catalog = catalog): Match {
  if (own !== catalog && own.version < catalog.oldest) {
    throw new EarshotError("outdated", `this is version ${own.version}, and the server wants ${catalog.oldest} or later`);
  }
  const pair = <L extends Layout>(theirs: readonly L[], ours: readonly L[], how: (l: L, own: L) => Binding | undefined = bind): Bindings =>
    theirs.map((l) => {
      const same = ours.find((other) => other.name === l.name);
      return same && how(l, same);
    });
  return {
    catalog,
    kinds: pair(catalog.kinds, own.kinds),
    events: pair(catalog.events, own.events),
    input: catalog.input && own.input && bind(catalog.input, own.input, true),
    calls: pair(catalog.calls, own.calls),
    replies: pair(catalog.calls, own.calls, (l, ours) => ours.reply && bind(l.reply ?? mismatch(l, "has no reply"), ours.reply)),
    payloads: pair(catalog.payloads, own.payloads, (l, ours) =>
      l.upload === ours.upload ? bind(l, ours) : mismatch(l, "goes the other way"),
    ),
  };
}

function mismatch(l: Layout, how: string): never {
  throw new EarshotError("schema", `"${l.name}" ${how} on the server`);
}

/** Leaves out the first `skip` fields of each. */
function bind(layout: Layout, own: Layout, isInput = false, skip = 0): Binding {
  const fields: BoundField[] = [];
  const template = Object.fromEntries(
    own.fields.slice(skip).map((ours) => {
      const theirs = layout.fields.slice(skip).find((f) => f.name === ours.name);
      if (!theirs) return [ours.name, decodeField(bindField(own, ours, ours, false), own.defaults)];
      const f = bindField(layout, theirs, ours, isInput);
      fields.push(f);
      return [ours.name, zeroOf(f)];
    }),
  );
  return { layout, fields, smooth: fields.filter((f) => f.smooth), template, untyped: layout === own };
}

function bindField(l: Layout, theirs: Field, ours: Field, isInput: boolean): BoundField {
  const otherSign = ours.type === Type.Uint64 ? theirs.least < 0 : theirs.type === Type.Uint64;
  if (family(theirs) !== family(ours) || otherSign || (isBig(theirs) && !isBig(ours))) mismatch(l, `has another type of "${ours.name}"`);
  const narrower = theirs.lo > ours.lo || theirs.hi < ours.hi || theirs.least > ours.least || theirs.greatest < ours.greatest;
  const shorter = theirs.type === Type.String && theirs.max < ours.max;
  const keys = theirs.type === Type.Map ? 1 : 0;
  const [element, own] = [theirs.element, ours.element];
  // Every property is named, in one order, so that all bound fields have one shape in the engine.
  const { name, type, need, axis, smooth, at, text, max, width, lo, hi, step, first, least, greatest } = theirs;
  return {
    name,
    type,
    need,
    axis,
    smooth,
    at,
    text,
    max,
    width,
    lo,
    hi,
    step,
    first,
    least,
    greatest,
    element,
    big: isBig(ours),
    clamp: isInput && (narrower || shorter), // an input that was refused would stop the player
    binding: element && own && bind(element, own, false, keys),
    key: element && own && keys ? bindField(element, element.fields[0], own.fields[0], false) : undefined,
  };
}

/** Returns one type for all those that can stand for each other. */
function family({ type }: Field): Type {
  return type === Type.Int64 || type === Type.Uint64 ? Type.Int : type === Type.LongString ? Type.String : type;
}

function isBig(f: Field): boolean {
  return f.least < -Number.MAX_SAFE_INTEGER || f.greatest > Number.MAX_SAFE_INTEGER;
}

function zeroOf(f: BoundField): FieldValue {
  if (f.type >= Type.LongString) return decodeField(f, { codes: [], texts: [], collections: [] });
  if (f.type === Type.Rotation) return { x: 0, y: 0, z: 0, w: 0 };
  return f.type === Type.Bool ? false : f.type === Type.String ? "" : f.big ? 0n : 0;
}
