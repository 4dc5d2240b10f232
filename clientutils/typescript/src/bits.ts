import { malformed } from "./errors.js";
import { decodeText } from "./text.js";

/** The most memory that one packet or message may decode to, in bytes. */
const maxSpent = 2 ** 27;

export const serialBits = 20;
export const maxIndex = 2 ** 24 - 1;
export const generations = 2 ** 16;

/** Returns the bits needed to hold a whole number. */
export function len(n: number): number {
  return n < 2 ** 32 ? 32 - Math.clz32(n) : 32 + len(Math.floor(n / 2 ** 32));
}

/** Reads the low 1 to 32 bits of a whole number as two's complement. */
export function signed(v: number, bits: number): number {
  return (v << (32 - bits)) >> (32 - bits);
}

/** Returns how far the number nearest `n` with the low bits `serial` lies beyond `n`. */
export function beyond(serial: number, n: number): number {
  return signed(serial - n, serialBits);
}

export function unzigzag(v: number): number {
  return v % 2 === 0 ? v / 2 : -(v + 1) / 2;
}

export function golombBits(v: number, order: number): number {
  return 2 * len(Math.floor(v / 2 ** order) + 1) - 1 + order;
}

/** Reads the terms of docs/protocol.md, and throws at the first fault. */
export class Reader {
  /** The bytes of memory that the input has asked for. */
  spent = 0;
  #at = 0;
  readonly #end: number;
  readonly #view: DataView; // padded, so that a word can be read at any bit

  constructor(bytes: Uint8Array) {
    const padded = new Uint8Array(bytes.length + 4);
    padded.set(bytes);
    this.#view = new DataView(padded.buffer);
    this.#end = 8 * bytes.length;
  }

  get remaining(): number {
    return this.#end - this.#at;
  }

  /** Returns the next 24 bits. */
  #peek(): number {
    return (this.#view.getInt32(this.#at >>> 3, true) >> (this.#at & 7)) & 0xffffff;
  }

  skip(bits: number): void {
    this.#at += bits;
    if (this.#at > this.#end) malformed("it ends early");
  }

  /** Reads `uN`, which is exact up to 53 bits. */
  bits(n: number): number {
    if (n > 24) return this.bits(24) + this.bits(n - 24) * 2 ** 24;
    const v = this.#peek() & ((1 << n) - 1);
    this.skip(n);
    return v;
  }

  flag(): boolean {
    return this.bits(1) === 1;
  }

  atMost(v: number, most: number): number {
    return v > most ? malformed("a value is out of range") : v;
  }

  /** Reads `gK ≤ most`, where `most` is below 2^53. */
  count(order: number, most: number): number {
    let zeros = 0;
    while (!this.flag()) zeros = this.atMost(zeros + 1, 53);
    if (zeros + order < 30) return this.atMost((((1 << zeros) - 1 + this.bits(zeros)) << order) + this.bits(order), most);
    return this.atMost((2 ** zeros - 1 + this.bits(zeros)) * 2 ** order + this.bits(order), most);
  }

  /** Reads any `gK`. */
  wideCount(order: number): bigint {
    let zeros = 0;
    while (!this.flag()) zeros = this.atMost(zeros + 1, 64);
    const low = Math.min(zeros, 32);
    const high = (1n << BigInt(zeros)) - 1n + BigInt(this.bits(low)) + (BigInt(this.bits(zeros - low)) << 32n);
    const v = (high << BigInt(order)) + BigInt(this.bits(order));
    return v >> 64n ? malformed("a value is out of range") : v;
  }

  /** Reads `rK ≤ most`. */
  rice(order: number, most: number): number {
    const next = this.#peek();
    const zeros = next & 1 ? 0 : next & 2 ? 1 : next & 4 ? 2 : 3;
    if (zeros < 3 && order <= 21) {
      this.skip(zeros + 1 + order);
      return this.atMost((zeros << order) | ((next >> (zeros + 1)) & ((1 << order) - 1)), most);
    }
    this.skip(Math.min(zeros + 1, 3));
    return this.atMost(zeros * 2 ** order + (zeros < 3 ? this.bits(order) : this.count(order, most)), most);
  }

  serial(): number {
    return this.bits(serialBits);
  }

  key(): number {
    return this.count(8, maxIndex) * generations + this.count(0, generations - 1);
  }

  bytes(n: number): Uint8Array {
    const bytes = new Uint8Array(this.atMost(n, this.remaining >>> 3));
    for (let i = 0; i < n; i++) bytes[i] = this.bits(8);
    return bytes;
  }

  name(): string {
    return decodeText(this.bytes(this.bits(8)));
  }

  spend(bytes: number): void {
    this.spent += bytes;
    if (this.spent > maxSpent) malformed("it needs too much memory");
  }

  /** Checks that only padding is left. */
  finish(): void {
    if (this.remaining >= 8 || this.bits(this.remaining) !== 0) malformed("bits follow its end");
  }
}

/** Writes the same terms. */
export class Writer {
  /** The bits so far. Lower it to take some back. */
  length = 0;
  #bytes = new Uint8Array(64);

  /** Writes the low `n` bits of a whole number. */
  bits(v: number, n: number): void {
    if (this.length + n > 8 * this.#bytes.length) {
      const larger = new Uint8Array(2 * this.#bytes.length);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    while (n > 0) {
      const at = this.length >>> 3;
      const used = this.length & 7;
      const taken = Math.min(n, 8 - used);
      this.#bytes[at] = (this.#bytes[at] & ((1 << used) - 1)) | ((v & ((1 << taken) - 1)) << used);
      v = Math.floor(v / (1 << taken));
      n -= taken;
      this.length += taken;
    }
  }

  /** Writes a flag, and returns it. */
  flag(set: boolean): boolean {
    this.bits(set ? 1 : 0, 1);
    return set;
  }

  count(v: number, order: number): void {
    const high = Math.floor(v / 2 ** order) + 1;
    const zeros = len(high) - 1;
    this.bits(2 ** zeros, zeros + 1);
    this.bits(high, zeros);
    this.bits(v, order);
  }

  signedCount(v: number, order: number): void {
    this.count(v < 0 ? -2 * v - 1 : 2 * v, order);
  }

  serial(n: number): void {
    this.bits(n, serialBits);
  }

  bytes(bytes: Uint8Array): void {
    for (const byte of bytes) this.bits(byte, 8);
  }

  finish(): Uint8Array {
    this.bits(0, -this.length & 7);
    return this.#bytes.slice(0, this.length >>> 3);
  }
}
