import { beyond, type Reader, serialBits, type Writer } from "./bits.js";
import { EarshotError, malformed } from "./errors.js";

/** One more than the most packets that are unacknowledged. */
export const packetWindow = 64;
export const tickLimit = 2 ** 40;
export const format = 2;

export interface Greeting {
  readonly epoch: number;
  readonly session: number;
  /** Between ticks, in nanoseconds. */
  readonly interval: number;
  readonly history: number;
  /** The most bytes in an acknowledgement. */
  readonly limit: number;
}

/** A numbered packet's place in its stream. */
export interface Position extends Greeting {
  readonly seq: number;
  readonly base: number;
  readonly tick: number;
}

/** Where a packet stands. A further packet has the position of the newest numbered one. */
export interface Header {
  readonly position: Position;
  readonly role: "first" | "next" | "further";
}

function tag(epoch: number, seq: number): number {
  return (Math.imul(epoch, 648055) + seq) & (2 ** serialBits - 1);
}

/** Places each packet in the stream, and says which have been applied. */
export class Stream {
  newest: Position | undefined;
  /** The last packet applied for each seq mod 64. */
  readonly #applied = new Array<Position | undefined>(packetWindow);

  /** Reads a header, and changes nothing. It returns none for a packet that is stale. */
  locate(r: Reader): Header | undefined {
    const version = r.bits(4);
    if (version !== format) throw new EarshotError("version", `a packet of format ${version}, where this client reads ${format}`);
    const tagged = r.serial();
    const hasBase = !r.flag();
    if (!hasBase && !r.flag()) return this.#greet(r, tagged);
    const back = hasBase ? r.count(2, packetWindow - 2) + 1 : 0;
    const skipped = hasBase ? r.count(0, tickLimit) : 0;
    const { newest } = this;
    if (!newest) return undefined;
    const ahead = beyond(tagged, tag(newest.epoch, newest.seq));
    if (ahead >= packetWindow || ahead <= (hasBase ? 0 : -packetWindow)) return undefined;
    if (!hasBase) return { position: newest, role: "further" };

    const seq = newest.seq + ahead;
    const base = this.#find(seq - back);
    if (!base || base.seq < newest.base) return malformed("it builds on a packet that was never applied");
    const tick = base.tick + back + skipped;
    if (tick <= newest.tick || tick >= tickLimit) malformed("its tick is out of order");
    return { position: place(newest, seq, base.seq, tick), role: "next" };
  }

  #greet(r: Reader, tagged: number): Header | undefined {
    const g = { epoch: r.bits(32), session: r.bits(32), seq: r.bits(6), interval: r.bits(30), history: r.bits(11), limit: r.bits(16) };
    const position = place(g, g.seq, 0, r.bits(40));
    if (g.seq === 0 || position.tick === 0 || g.interval < 1e6 || g.interval > 1e9 || tagged !== tag(g.epoch, g.seq)) {
      malformed("its greeting is out of range");
    }
    const { newest } = this;
    if (!newest || ((g.epoch - newest.epoch) | 0) > 0) return { position, role: "first" };
    if (g.epoch !== newest.epoch || g.seq <= newest.seq) return undefined;
    const same = g.session === newest.session && g.interval === newest.interval && g.history === newest.history && g.limit === newest.limit;
    if (!same || newest.base !== 0 || position.tick <= newest.tick) malformed("its greeting is out of order");
    return { position, role: "next" };
  }

  #find(seq: number): Position | undefined {
    const found = this.#applied[seq & (packetWindow - 1)];
    return found?.seq === seq ? found : undefined;
  }

  commit(position: Position): void {
    this.newest = this.#applied[position.seq & (packetWindow - 1)] = position;
  }

  reset(): void {
    this.newest = undefined;
    this.#applied.fill(undefined);
  }

  /** Starts an acknowledgement of the newest packet. */
  writeReceipts(w: Writer, { epoch, seq, base }: Position): void {
    w.bits(format, 4);
    w.serial(tag(epoch, seq) + 2 ** (serialBits - 1));
    w.count(seq - base - 1, 2);
    for (let earlier = seq - 1; earlier > base; earlier--) w.flag(this.#find(earlier) !== undefined);
  }
}

function place({ epoch, session, interval, history, limit }: Greeting, seq: number, base: number, tick: number): Position {
  return { epoch, session, interval, history, limit, seq, base, tick };
}
