// Carries messages exactly once and in order within each of five streams.

import { beyond, golombBits, type Reader, serialBits, type Writer } from "./bits.js";
import { maxDescription, maxPayload } from "./description.js";
import { malformed } from "./errors.js";
import type { Catalog, Layout } from "./layout.js";
import { Receiver } from "./receiver.js";
import { type Fragment, maxRuns, type Report, sectionWindow, StreamId, streams } from "./section.js";
import { Sender } from "./sender.js";

/** Bounds a section less its fragments, in bits. */
const sectionOverhead = 2 + streams.length + serialBits;

/** What one packet has for the channel. */
export interface Part {
  readonly report: Report | undefined;
  readonly fragments: readonly Fragment[];
  /** A bit for each stream that is polled. */
  readonly polled: number;
  readonly section: number;
}

export class Channel {
  readonly sender = new Sender();
  readonly receiver = new Receiver();

  constructor() {
    this.receiver.capacities[StreamId.Control] = maxDescription + 1;
    this.sender.capacities[StreamId.Control] = 65536;
  }

  /** Opens the streams that a schema uses. */
  open(catalog: Catalog): void {
    const { sender, receiver } = this;
    const raise = ({ capacities }: Sender | Receiver, stream: StreamId, l: Layout | undefined, bytes = 0): void => {
      capacities[stream] = Math.max(capacities[stream], 65536, Math.ceil((l?.bits ?? 0) / 8) + 319 + bytes);
    };
    for (const l of catalog.kinds) raise(receiver, StreamId.Collections, l);
    for (const l of catalog.events) raise(receiver, StreamId.Events, l);
    for (const l of catalog.calls) {
      raise(sender, StreamId.Calls, l);
      raise(receiver, StreamId.Calls, l.reply);
    }
    for (const l of catalog.payloads) raise(l.upload ? sender : receiver, StreamId.Payloads, l, l.most);
  }

  /** Reads a flag and the part that may follow it, and changes nothing. */
  read(r: Reader): Part | undefined {
    if (!r.flag()) return undefined;
    const report = r.flag() ? readReport(r) : undefined;
    if (report && !this.sender.fits(report)) malformed("it reports on messages that were never sent");
    const fragments: Fragment[] = [];
    while (r.flag()) fragments.push(this.#readFragment(r, fragments.at(-1)));
    const [polled, section] = r.flag() ? [r.bits(streams.length), r.serial()] : [0, 0];
    if (fragments.length > 0 && polled === 0) malformed("a section has fragments and no poll");
    return { report, fragments, polled, section };
  }

  #readFragment(r: Reader, previous: Fragment | undefined): Fragment {
    const before = r.flag() ? (previous ?? malformed("a fragment follows none")) : undefined;
    const stream = before?.stream ?? streams.at(r.bits(3)) ?? malformed("a fragment is of an unknown stream");
    const message = before ? before.message + 1 : r.serial();
    const cancelled = r.flag();
    const offset = cancelled ? 0 : r.count(6, maxPayload);
    const last = !cancelled && r.flag();
    const data = r.bytes(cancelled ? 0 : r.count(4, 65535));
    const capacity = this.receiver.capacities[stream];
    if (capacity === 0 || offset + data.length > capacity) malformed("a message is too large for its stream");
    return { stream, message, cancelled, offset, last, data };
  }

  accept({ report, fragments, polled, section }: Part): void {
    if (report) this.sender.settle(report);
    if (polled !== 0) this.receiver.accept(fragments, polled, beyond(section, this.receiver.newest));
  }

  /** Returns the report to give, the most bits of the next part less its fragments, and the least room in which it makes progress. */
  plan(): { report: Report | undefined; overhead: number; wanted: number } {
    const report = this.receiver.report();
    const overhead = 2 + (report ? reportBits(report) : 0) + sectionOverhead;
    const demand = this.sender.demand();
    return { report, overhead, wanted: demand > 0 || report || this.sender.outstanding() ? overhead + demand : 0 };
  }

  /** Writes a flag, and a part if there is anything to say and the packet stays within `limit` bits. */
  write(w: Writer, report: Report | undefined, limit: number): void {
    const start = w.length;
    w.flag(true);
    w.flag(report !== undefined);
    if (report) writeReport(w, report);
    if (w.length + sectionOverhead <= limit) {
      this.sender.writeFragments(w, limit - sectionOverhead);
      const outstanding = this.sender.outstanding();
      if (report || outstanding) {
        w.flag(false);
        if (w.flag(outstanding !== 0)) {
          w.bits(outstanding, streams.length);
          w.serial(this.sender.sections);
        }
        this.receiver.polled = 0;
        return;
      }
    }
    w.length = start;
    w.flag(false);
  }
}

function readReport(r: Reader): Report {
  return {
    newest: r.serial(),
    runs: Array.from({ length: r.count(0, maxRuns) }, () => ({
      missing: r.count(0, sectionWindow),
      arrived: r.count(0, sectionWindow - 1) + 1,
    })),
    taken: streams.map(() => (r.flag() ? r.serial() : undefined)),
  };
}

function writeReport(w: Writer, { newest, runs, taken }: Report): void {
  w.serial(newest);
  w.count(runs.length, 0);
  for (const run of runs) {
    w.count(run.missing, 0);
    w.count(run.arrived - 1, 0);
  }
  for (const count of taken) {
    w.flag(count !== undefined);
    if (count !== undefined) w.serial(count);
  }
}

function reportBits({ runs, taken }: Report): number {
  let bits = serialBits + golombBits(runs.length, 0);
  for (const run of runs) bits += golombBits(run.missing, 0) + golombBits(run.arrived - 1, 0);
  for (const count of taken) bits += count === undefined ? 1 : 1 + serialBits;
  return bits;
}
