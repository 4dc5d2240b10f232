import { EarshotError } from "./errors.js";

/** One connection, as a {@link Dialer} makes it. */
export interface Carrier {
  readonly name: string;
  /** It loses nothing, and keeps the order. */
  readonly reliable: boolean;
  send(frame: Uint8Array): void;
  close(): void;
}

/** What a carrier reports, but never from within a call to it or to its dialer. */
export interface CarrierListener {
  opened(): void;
  received(frame: Uint8Array): void;
  failed(cause: unknown): void;
}

/** Begins a connection. It may throw, and the next dialer is then tried. */
export type Dialer = (listener: CarrierListener) => Carrier;

const maxFrame = 16384;
/** The most bytes that wait for a WebSocket, and the most datagrams that wait in either direction. */
const maxUnsent = 256 * 1024;
const maxDatagrams = 128;

/** Returns a dialer for a wss:// URL. It takes ws://, which is not encrypted, only for a loopback address. */
export function webSocket(address: string | URL): Dialer {
  const url = new URL(address);
  if (url.protocol !== "wss:" && !(url.protocol === "ws:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))) {
    throw new EarshotError("usage", `${url.href} is neither wss://, nor ws:// on loopback`);
  }
  return (listener) => {
    const socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      listener.opened();
    };
    socket.onmessage = ({ data }: MessageEvent<unknown>) => {
      if (data instanceof ArrayBuffer && data.byteLength <= maxFrame) listener.received(new Uint8Array(data));
      else listener.failed(new Error("a WebSocket message is no frame"));
    };
    socket.onerror = socket.onclose = (event: Event) => {
      listener.failed(new Error("the WebSocket has closed", { cause: event }));
    };
    return {
      name: "websocket",
      reliable: true,
      send(frame) {
        if (socket.bufferedAmount > maxUnsent) throw new Error("too much is unsent");
        socket.send(frame as Uint8Array<ArrayBuffer>);
      },
      close() {
        socket.close(1000);
      },
    };
  };
}

/** Browsers follow two revisions of the standard. */
interface Datagrams {
  readonly readable: ReadableStream<Uint8Array>;
  readonly writable?: WritableStream<Uint8Array>;
  createWritable(): WritableStream<Uint8Array>;
  incomingHighWaterMark: number;
  incomingMaxBufferedDatagrams: number;
  outgoingHighWaterMark: number;
  outgoingMaxBufferedDatagrams: number;
}

/**
 * Returns a dialer for an https:// URL, which fails at once in a browser that lacks WebTransport.
 * `pins` are the SHA-256 hashes of certificates to trust in place of the usual authorities.
 */
export function webTransport(address: string | URL, pins: readonly Uint8Array[] = []): Dialer {
  const url = new URL(address);
  if (url.protocol !== "https:") throw new EarshotError("usage", `${url.href} is not an https:// URL`);
  const options: WebTransportOptions = { requireUnreliable: true, congestionControl: "low-latency" };
  if (pins.length > 0) options.serverCertificateHashes = pins.map((pin) => ({ algorithm: "sha-256", value: new Uint8Array(pin) }));
  return (listener) => {
    const session = new WebTransport(url, options);
    const fail = (cause: unknown): void => {
      listener.failed(cause);
    };
    let writer: WritableStreamDefaultWriter<Uint8Array> | undefined;
    let unsent = 0;
    let written = Promise.resolve();
    const read = async (): Promise<void> => {
      await session.ready;
      const datagrams = session.datagrams as unknown as Datagrams;
      // The defaults may be as low as one, and a busy page then moves one datagram a frame.
      datagrams.incomingHighWaterMark = datagrams.incomingMaxBufferedDatagrams = maxDatagrams;
      datagrams.outgoingHighWaterMark = datagrams.outgoingMaxBufferedDatagrams = maxDatagrams;
      writer = (datagrams.writable ?? datagrams.createWritable()).getWriter();
      const reader = datagrams.readable.getReader();
      listener.opened();
      for (let next = await reader.read(); !next.done; next = await reader.read()) listener.received(next.value);
      throw new Error("the WebTransport session has closed");
    };
    read().catch(fail);
    session.closed.catch(fail);
    return {
      name: "webtransport",
      reliable: false,
      send(frame) {
        if (!writer || unsent === maxDatagrams) return;
        unsent++;
        written = writer.write(frame).then(() => {
          unsent--;
        }, fail);
      },
      close() {
        const close = (): void => {
          session.close();
        };
        written.then(close).catch(() => undefined); // some browsers throw if it has failed
      },
    };
  };
}
