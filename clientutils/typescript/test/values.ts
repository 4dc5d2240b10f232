// The text of values in a transcript. docs/protocol.md gives its syntax.

import { type Field, Type } from "../src/layout.js";
import { compareBytes, decodeText, encodeText } from "../src/text.js";
import type { Fields, FieldValue, Key, Quat } from "../src/index.js";

type MapKey = number | bigint | string;

export function formatKey(key: Key): string {
  return `${Math.floor(key / 65536)}:${key % 65536}`;
}

export function quote(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString("latin1");
  return `"${text.replace(/[^!#-[\]-~]/g, (c) => "\\x" + c.charCodeAt(0).toString(16).padStart(2, "0"))}"`;
}

export function format(fields: readonly Field[], value: Readonly<Fields>): string[] {
  return fields.map((f) => formatField(f, value[f.name]));
}

function compareKeys(a: MapKey, b: MapKey): number {
  return typeof a === "string" && typeof b === "string" ? compareBytes(encodeText(a), encodeText(b)) : a < b ? -1 : 1;
}

function formatField(f: Field, v: FieldValue): string {
  const fields = f.element?.fields ?? [];
  const list = (elements: readonly Fields[]): string => `[${elements.map((e) => `{${format(fields, e).join(" ")}}`).join("")}]`;
  switch (f.type) {
    case Type.Rotation: {
      const { x, y, z, w } = v as Quat;
      return [x, y, z, w].join(",");
    }
    case Type.Ref:
      return formatKey(v as Key);
    case Type.String:
    case Type.LongString:
      return quote(encodeText(v as string));
    case Type.Bytes:
      return quote(v as Uint8Array);
    case Type.List:
      return list(v as Fields[]);
    case Type.Map: {
      const entries = [...(v as Map<MapKey, Fields>)].sort(([a], [b]) => compareKeys(a, b));
      return list(entries.map(([key, e]) => ({ ...e, [fields[0].name]: key })));
    }
    default:
      return (v as number | bigint | boolean).toString();
  }
}

/** Reads values, one token at a time. */
export class Scanner {
  readonly #tokens: string[];

  constructor(text: string) {
    this.#tokens = (text.match(/"[^"]*"|[[\]{}]|[^ [\]{}]+/g) ?? []).reverse();
  }

  #next(): string {
    const token = this.#tokens.pop();
    if (token === undefined) throw new Error("a value is missing");
    return token;
  }

  bytes(): Uint8Array {
    const escaped = this.#next().slice(1, -1);
    return new Uint8Array(
      Buffer.from(
        escaped.replace(/\\x(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))),
        "latin1",
      ),
    );
  }

  record(fields: readonly Field[]): Fields {
    return Object.fromEntries(fields.map((f) => [f.name, this.#field(f)]));
  }

  /** Reads each element with `read`. */
  #elements<T>(read: () => T): T[] {
    const elements: T[] = [];
    for (this.#next(); this.#next() === "{"; this.#next()) elements.push(read());
    return elements;
  }

  #field(f: Field): FieldValue {
    const fields = f.element?.fields ?? [];
    switch (f.type) {
      case Type.Rotation: {
        const [x, y, z, w] = this.#next().split(",").map(Number);
        return { x, y, z, w };
      }
      case Type.Ref: {
        const [index, generation] = this.#next().split(":").map(Number);
        return index * 65536 + generation;
      }
      case Type.Int:
      case Type.Int64:
      case Type.Uint64: {
        const n = BigInt(this.#next());
        return Number.isSafeInteger(Number(n)) ? Number(n) : n;
      }
      case Type.Bool:
        return this.#next() === "true";
      case Type.String:
      case Type.LongString:
        return decodeText(this.bytes());
      case Type.Bytes:
        return this.bytes();
      case Type.List:
        return this.#elements(() => this.record(fields));
      case Type.Map:
        return new Map(this.#elements(() => [this.#field(fields[0]) as MapKey, this.record(fields.slice(1))] as const));
      default:
        return Number(this.#next());
    }
  }
}
