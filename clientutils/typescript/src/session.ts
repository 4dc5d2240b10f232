import { type Binding, match, type Match } from "./binding.js";
import { Reader, Writer } from "./bits.js";
import { Channel } from "./channel.js";
import { readDescription } from "./description.js";
import { EarshotError, malformed } from "./errors.js";
import type { Catalog, Layout, State } from "./layout.js";
import type { GameEvent } from "./packet.js";
import { StreamId } from "./section.js";
import type { Outgoing } from "./sender.js";
import { readValue, writeValue } from "./state.js";
import { tickLimit } from "./stream.js";
import { Payload } from "./transfer.js";

const enum Notice {
  Schema,
  Complete,
  Cancel,
}

/** The most calls that may be untaken or unanswered, and the most uploads. */
const maxCalls = 1024;
const maxUploads = 256;
/** The bytes of memory after which no more values are decoded until the next packet. The server keeps polling. */
const maxSpent = 2 ** 25;

/** A request's wait for its reply. */
export interface Caller {
  readonly layout: Layout;
  readonly resolve: (reply: State) => void;
  readonly reject: (error: EarshotError) => void;
}

/** The schema, the channel and the messages. It may outlast a stream. */
export class Session {
  readonly channel = new Channel();
  /** None until the schema has arrived. */
  match: Match | undefined;
  /** What has ended it. */
  error: EarshotError | undefined;
  /** The stream whose first view is complete. */
  completeEpoch: number | undefined;
  /** The transfers of collections, unread. */
  readonly slots = new Array<Uint8Array | undefined>(16);
  readonly #callers = new Map<number, Caller & { readonly message: Outgoing }>();
  #uploads: { readonly payload: Payload; readonly message: Outgoing }[] = [];
  /** The one whose bytes are next, even if it is over. */
  #download: Payload | undefined;
  #lastEvent = 0;
  #spent = 0;

  constructor(readonly own: Catalog | undefined) {}

  get eventsTaken(): number {
    return this.channel.receiver.taken(StreamId.Events);
  }

  /** Queues a message, or with a caller, a request. */
  call(number: number, l: Layout, state: State, caller?: Caller): void {
    const { sender } = this.channel;
    if (Math.max(sender.queued(StreamId.Calls), this.#callers.size) >= maxCalls)
      throw new EarshotError("queue-full", `${maxCalls} calls are waiting`);
    const message = sender.push(StreamId.Calls, compose(number, 0, l, state));
    if (caller) this.#callers.set(message.number, { ...caller, message });
  }

  upload(number: number, l: Layout, header: State, data: Uint8Array): Payload {
    const { sender } = this.channel;
    if (this.#uploads.length === maxUploads) throw new EarshotError("queue-full", `${maxUploads} uploads are waiting`);
    sender.push(StreamId.Payloads, compose(number, data.length, l, header));
    const message = sender.push(StreamId.Payloads, data);
    const payload = new Payload(data.length, () => message.arrived, message.cancel.bind(message));
    this.#uploads.push({ payload, message });
    return payload;
  }

  /** Hands each complete message of a stream to `handle`. A fault ends the session. */
  #drain(stream: StreamId, handle: (data: Uint8Array, cancelled: boolean) => void): void {
    try {
      while (!this.error && this.#spent < maxSpent) {
        const message = this.channel.receiver.take(stream);
        if (!message) return;
        if (!message.cancelled || stream === StreamId.Payloads) handle(message.data, message.cancelled);
      }
    } catch (error) {
      if (!(error instanceof EarshotError)) throw error;
      this.error = error;
    }
  }

  /** Reads the rest of a message as a value. */
  #finishValue(r: Reader, l: Layout): State {
    const state = readValue(r, l);
    r.finish();
    this.#spent += r.spent;
    return state;
  }

  /** Takes what the game's handlers never see. It comes first for each packet. */
  takeNotices(): void {
    this.#spent = 0;
    this.#drain(StreamId.Control, (data) => {
      this.#takeNotice(data.at(0) ?? malformed("a notice is empty"), data.subarray(1));
    });
    this.#drain(StreamId.Collections, (data) => {
      this.slots[(data.at(0) ?? malformed("a transfer is empty")) % 16] = data;
    });
  }

  #takeNotice(notice: Notice, content: Uint8Array): void {
    const readNumber = (): number => (content.length === 4 ? new Reader(content).bits(32) : malformed("a notice is of the wrong length"));
    switch (notice) {
      case Notice.Schema:
        if (this.match) malformed("a second schema");
        this.match = match(readDescription(content), this.own);
        this.channel.open(this.match.catalog);
        break;
      case Notice.Complete:
        this.completeEpoch = readNumber();
        break;
      case Notice.Cancel: {
        const number = readNumber();
        this.#uploads.find(({ message }) => message.number >>> 0 === number)?.payload.cancel();
      }
    }
  }

  takeEvents(handle: (event: GameEvent) => void): void {
    this.#drain(StreamId.Events, (data) => {
      const r = new Reader(data);
      const kind = r.count(0, 255);
      const tick = this.#lastEvent + r.count(0, tickLimit);
      const state = this.#finishValue(r, this.match?.catalog.events.at(kind) ?? malformed("an event is of an unknown kind"));
      this.#lastEvent = tick;
      handle({ kind, tick, state });
    });
  }

  takeReplies(): void {
    this.#drain(StreamId.Calls, (data) => {
      const r = new Reader(data);
      const refused = r.count(0, 1) === 1;
      const number = r.count(0, tickLimit);
      const caller = this.#callers.get(number);
      if (!caller) return; // the game knows it as a message that has no reply
      if (refused) {
        const reason = r.name();
        r.finish();
        caller.reject(new EarshotError(reason === "outcome unknown" ? "outcome-unknown" : "refused", reason));
      } else {
        caller.resolve(this.#finishValue(r, caller.layout));
      }
      this.#callers.delete(number);
    });
  }

  /** Ends the uploads that the server has taken, and begins and ends downloads. */
  takePayloads(begin: (b: Binding | undefined, header: State, download: Payload) => void): void {
    this.#settleUploads();
    this.#drain(StreamId.Payloads, (data, cancelled) => {
      const download = this.#download;
      this.#download = undefined;
      if (!download) {
        this.#beginDownload(new Reader(data), begin);
      } else if (cancelled) {
        download.fail(new EarshotError("cancelled", "the server cancelled the download"));
      } else if (data.length === download.size) {
        download.succeed(data);
      } else {
        const error = new EarshotError("malformed", "a payload is not of the size announced");
        download.fail(error);
        throw error;
      }
    });
  }

  #settleUploads(): void {
    while (this.#uploads.length > 0 && this.channel.sender.isTaken(this.#uploads[0].message)) {
      const [{ payload, message }] = this.#uploads.splice(0, 1);
      payload.succeed(message.data);
    }
  }

  #beginDownload(r: Reader, begin: (b: Binding | undefined, header: State, download: Payload) => void): void {
    const { sender, receiver } = this.channel;
    const kind = r.count(0, 255);
    const layout = this.match?.catalog.payloads.at(kind);
    if (!layout || layout.upload) malformed("a download is of an unknown kind");
    const size = r.count(0, layout.most);
    const header = this.#finishValue(r, layout);
    const notice = new Writer();
    notice.bits(Notice.Cancel, 8);
    notice.bits(receiver.taken(StreamId.Payloads), 32);
    const decline = (): void => {
      if (sender.queued(StreamId.Control) < maxUploads) sender.push(StreamId.Control, notice.finish()); // or else it is not listening
    };
    this.#download = new Payload(size, () => receiver.peek(StreamId.Payloads)?.count ?? 0, decline);
    begin(this.match?.payloads[kind], header, this.#download);
  }

  /** Fails the requests and transfers that are left, in order. */
  close(): void {
    const interrupted = (message: Outgoing): EarshotError =>
      this.channel.sender.isStarted(message)
        ? new EarshotError("outcome-unknown", "the session ended before the server answered")
        : new EarshotError("never-sent", "the session ended before it was sent");
    for (const caller of this.#callers.values()) caller.reject(interrupted(caller.message));
    for (const { payload, message } of this.#uploads) payload.fail(interrupted(message));
    this.#download?.fail(new EarshotError("cancelled", "the session ended"));
  }
}

function compose(kind: number, number: number, l: Layout, state: State): Uint8Array {
  const w = new Writer();
  w.count(kind, 0);
  w.count(number, 0);
  writeValue(w, l, state);
  return w.finish();
}
