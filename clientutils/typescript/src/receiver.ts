import { beyond } from "./bits.js";
import { type Fragment, maxRuns, messageWindow, type Report, sectionWindow, type StreamId, streams } from "./section.js";

/** How many more of a message's bytes may be missing than have arrived. So a far offset cannot allocate a whole payload. */
const maxLeap = 65536;

function grown(bytes: Uint8Array, length: number): Uint8Array {
  if (length <= bytes.length) return bytes;
  const larger = new Uint8Array(Math.max(length, Math.floor(1.5 * bytes.length)));
  larger.set(bytes);
  return larger;
}

/** A message that has not been taken. */
export class Incoming {
  /** Up to the furthest byte so far. */
  length = 0;
  /** The bytes that have arrived. */
  count = 0;
  /** Its length is final. */
  ended = false;
  #data: Uint8Array = new Uint8Array();
  /** A bit for each byte that has arrived. */
  #have: Uint8Array = new Uint8Array();

  constructor(readonly cancelled: boolean) {}

  get complete(): boolean {
    return this.cancelled || (this.ended && this.count === this.length);
  }

  get data(): Uint8Array {
    return this.#data.length === this.length ? this.#data : this.#data.slice(0, this.length);
  }

  add({ offset, data, last }: Fragment): void {
    const end = offset + data.length;
    this.ended ||= last;
    this.length = Math.max(this.length, end);
    this.#data = grown(this.#data, end);
    this.#have = grown(this.#have, (end + 7) >> 3);
    this.#data.set(data, offset);
    for (let at = offset; at < end; at++) {
      const bit = 1 << (at & 7);
      if ((this.#have[at >> 3] & bit) === 0) this.count++;
      this.#have[at >> 3] |= bit;
    }
  }
}

/** The receiving half of a channel. */
export class Receiver {
  readonly capacities = streams.map(() => 0);
  /** The highest section in any poll. */
  newest = 0;
  /** A bit for each stream polled since the last report. */
  polled = 0;
  /** Each has its untaken messages by number, and their bytes, which are within its capacity. */
  readonly #streams = streams.map(() => ({ messages: new Map<number, Incoming>(), taken: 0, bytes: 0 }));
  /** 1 for each section up to the newest that has arrived, in a ring. */
  readonly #arrived = new Uint8Array(sectionWindow);

  taken(stream: StreamId): number {
    return this.#streams[stream].taken;
  }

  /** Returns a stream's next message, if any of it has arrived. */
  peek(stream: StreamId): Incoming | undefined {
    return this.#streams[stream].messages.get(this.taken(stream));
  }

  /** Takes a stream's next message, if it is complete. */
  take(stream: StreamId): Incoming | undefined {
    const message = this.peek(stream);
    if (!message?.complete) return undefined;
    const s = this.#streams[stream];
    s.messages.delete(s.taken++);
    s.bytes -= message.length;
    return message;
  }

  /** Takes in the section that is `ahead` of the newest. */
  accept(fragments: readonly Fragment[], polled: number, ahead: number): void {
    this.polled |= polled;
    const section = this.newest + ahead;
    for (let n = Math.min(ahead, sectionWindow); n > 0; n--) this.#arrived[(this.newest + n) % sectionWindow] = 0;
    this.newest = Math.max(this.newest, section);
    const dropped = fragments.filter((f) => !this.#store(f));
    if (fragments.length > 0 && dropped.length === 0 && -ahead < sectionWindow) this.#arrived[section & (sectionWindow - 1)] = 1;
  }

  /** Reports false for a fragment that is dropped. Its section then counts as lost. */
  #store(f: Fragment): boolean {
    const s = this.#streams[f.stream];
    const place = beyond(f.message, s.taken);
    if (place < 0 || place >= messageWindow) return place < 0;
    let message = s.messages.get(s.taken + place) ?? new Incoming(false);
    if (message.complete) return true;
    if (f.cancelled) {
      s.bytes -= message.length;
      message = new Incoming(true);
    } else {
      const growth = f.offset + f.data.length - message.length;
      const tooFar = message.ended || s.bytes + growth > this.capacities[f.stream] || f.offset > 2 * message.count + maxLeap;
      if (growth > 0 ? tooFar : f.last && growth < 0) return false;
      s.bytes += Math.max(growth, 0);
      message.add(f);
    }
    s.messages.set(s.taken + place, message);
    return true;
  }

  /** Answers the polls since the last report, if there were any. */
  report(): Report | undefined {
    if (this.polled === 0) return undefined;
    const oldest = Math.max(this.newest - sectionWindow, 0);
    let section = this.newest;
    const stretch = (fate: number): number => {
      const from = section;
      while (section > oldest && this.#arrived[section % sectionWindow] === fate) section--;
      return from - section;
    };
    const runs = [];
    while (runs.length < maxRuns) {
      const run = { missing: stretch(0), arrived: stretch(1) };
      if (run.arrived === 0) break;
      runs.push(run);
    }
    return { newest: this.newest, runs, taken: streams.map((id) => ((this.polled >> id) & 1 ? this.taken(id) : undefined)) };
  }
}
