import { beyond, golombBits, serialBits, type Writer } from "./bits.js";
import { messageWindow, type Report, sectionWindow, type StreamId, streams } from "./section.js";

/** The fewest bytes worth cutting from a longer message. */
const minFragment = 16;
/** Bounds a fragment less its bytes, in bits, and is about the size of one that follows another. */
const maxOverhead = 103;
const usualOverhead = 20;

/** A stretch of a message's units: one for each byte, and one for its end. */
interface Span {
  from: number;
  to: number;
}

/** A message that has not been taken. Each unit before `next` is in flight, in `lost`, or has arrived. */
export class Outgoing {
  next = 0;
  lost: Span[] = [];
  /** The bytes that are known to have arrived. */
  arrived = 0;
  cancelled = false;

  constructor(
    readonly stream: StreamId,
    readonly number: number,
    public data: Uint8Array,
  ) {}

  /** The units to send next, if any. */
  get due(): Span | undefined {
    return this.lost.at(0) ?? (this.next > this.data.length ? undefined : { from: this.next, to: this.data.length + 1 });
  }

  /** Records that what was due has been sent, up to a unit. */
  sent(to: number): void {
    if (this.lost.length === 0) this.next = to;
    else if (to < this.lost[0].to) this.lost[0].from = to;
    else this.lost.shift();
  }

  lose({ from, to }: Span): void {
    const last = this.lost.at(-1);
    if (last?.to === from) last.to = to;
    else this.lost.push({ from, to });
  }

  /** Replaces it with the news that it was cancelled. */
  cancel(): void {
    this.cancelled = true;
    this.data = new Uint8Array();
    this.next = 0;
    this.lost = [];
  }
}

/** A fragment whose fate is unknown. */
interface Flight extends Span {
  readonly section: number;
  readonly message: Outgoing;
  readonly cancelled: boolean;
}

/** The sending half of a channel. */
export class Sender {
  readonly capacities = streams.map(() => 0);
  /** How many sections have had fragments. */
  sections = 0;
  /** The first in `queue` is numbered `taken`. No message from `started` on has had a fragment sent. */
  readonly #streams = streams.map(() => ({ queue: new Array<Outgoing>(), taken: 0, started: 0 }));
  /** In order of section. */
  #flights: Flight[] = [];

  push(stream: StreamId, data: Uint8Array): Outgoing {
    const { queue, taken } = this.#streams[stream];
    const message = new Outgoing(stream, taken + queue.length, data);
    queue.push(message);
    return message;
  }

  /** Returns how many of a stream's messages are not known to be taken. */
  queued(stream: StreamId): number {
    return this.#streams[stream].queue.length;
  }

  isTaken(m: Outgoing): boolean {
    return m.number < this.#streams[m.stream].taken;
  }

  isStarted(m: Outgoing): boolean {
    return m.number < this.#streams[m.stream].started;
  }

  /** Returns a bit for each stream to poll. */
  outstanding(): number {
    return this.#streams.reduce((set, s, id) => (s.started > s.taken ? set | (1 << id) : set), 0);
  }

  /** Returns the messages of a stream that have something to send now. */
  #ready(stream: StreamId): Outgoing[] {
    if (this.#flights.length > 0 && this.sections - this.#flights[0].section >= sectionWindow - 1) return [];
    let room = this.capacities[stream];
    return this.#streams[stream].queue.filter((m, i) => (room -= m.data.length) >= 0 && i < messageWindow && m.due);
  }

  /** Returns enough bits for the next fragment, or 0 if there is none. */
  demand(): number {
    const m = streams.flatMap((stream) => this.#ready(stream)).at(0);
    if (!m) return 0;
    const bytes = m.lost.reduce((sum, span) => sum + span.to - span.from, Math.max(m.data.length - m.next, 0));
    return maxOverhead + Math.min(usualOverhead + 8 * bytes, 8 * minFragment);
  }

  /** Writes a section's fragments, while the packet stays within `limit` bits. */
  writeFragments(w: Writer, limit: number): void {
    const before = this.#flights.length;
    for (const stream of streams) {
      for (const m of this.#ready(stream)) {
        let due = m.due;
        while (due && this.#writeFragment(w, m, due, limit)) due = m.due;
        if (due) break;
      }
    }
    if (this.#flights.length > before) this.sections++;
  }

  /** Writes as much of what is due as fits, and reports false if that is too little. */
  #writeFragment(w: Writer, m: Outgoing, { from, to }: Span, limit: number): boolean {
    const section = this.sections + 1;
    const previous = this.#flights.at(-1);
    const follows = previous?.section === section && previous.message.stream === m.stream && previous.message.number + 1 === m.number;
    const want = Math.min(to, m.data.length) - from;
    let room = limit - w.length - 3 - (follows ? 0 : 3 + serialBits);
    if (!m.cancelled) room -= golombBits(from, 6) + 1 + golombBits(Math.min(want, 65535), 4);
    if (room < 8 * Math.min(want, minFragment)) return false;
    if (room < 8 * want) to = from + (room >> 3);

    w.flag(true);
    if (!w.flag(follows)) {
      w.bits(m.stream, 3);
      w.serial(m.number);
    }
    if (!w.flag(m.cancelled)) {
      const data = m.data.subarray(from, to);
      w.count(from, 6);
      w.flag(to > m.data.length);
      w.count(data.length, 4);
      w.bytes(data);
    }
    m.sent(to);
    this.#flights.push({ from, to, section, message: m, cancelled: m.cancelled });
    const s = this.#streams[m.stream];
    s.started = Math.max(s.started, m.number + 1);
    return true;
  }

  /** Reports whether a report speaks only of what has been sent. */
  fits({ newest, taken }: Report): boolean {
    return (
      beyond(newest, this.sections) <= 0 && taken.every((count, id) => count === undefined || beyond(count, this.#streams[id].started) <= 0)
    );
  }

  settle(report: Report): void {
    this.#streams.forEach((s, id) => {
      const more = Math.min(beyond(report.taken[id] ?? s.taken, s.taken), s.started - s.taken);
      s.taken += s.queue.splice(0, more).length;
    });
    const newest = this.sections + beyond(report.newest, this.sections);
    for (const flight of this.#flights) {
      const m = flight.message;
      if (flight.section > newest || m.cancelled !== flight.cancelled) continue;
      if (hasArrived(report, newest - flight.section)) m.arrived += Math.min(flight.to, m.data.length) - flight.from;
      else m.lose(flight);
    }
    // With nothing outstanding, no poll will ask about the rest.
    this.#flights = this.outstanding() === 0 ? [] : this.#flights.filter((flight) => flight.section > newest);
  }
}

function hasArrived({ runs }: Report, back: number): boolean {
  for (const { missing, arrived } of runs) {
    if (back < missing + arrived) return back >= missing;
    back -= missing + arrived;
  }
  return false;
}
