import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  type CarrierListener,
  Connection,
  type ConnectionOptions,
  type Dialer,
  Replica,
  type Untyped,
  webSocket,
  webTransport,
} from "../src/index.js";
import { firstGame } from "./game.js";
import { cut, fromHex, root, toHex } from "./steps.js";

const welcome = "030102" + "a0".repeat(32);
const hour = 3_600_000;

async function next<T>(queue: T[]): Promise<T> {
  const deadline = Date.now() + 30_000;
  while (queue.length === 0) {
    assert(Date.now() < deadline, "nothing came");
    await sleep(1);
  }
  return queue.splice(0, 1)[0];
}

/** The server's end of a connection. */
class Peer {
  /** What the client has sent, less the repeats of its first frame. */
  readonly frames: string[] = [];
  hello: string | undefined;
  repeats = 0;
  closed = false;

  constructor(readonly listener: CarrierListener) {}

  take(frame: string): void {
    if (frame === this.hello) this.repeats++;
    else this.frames.push(frame);
    this.hello ??= frame;
  }

  send(hex: string): void {
    this.listener.received(fromHex(hex));
  }
}

class Rig {
  readonly peers: Peer[] = [];
  readonly events: string[] = [];
  readonly replica = new Replica();
  readonly connection: Connection<Untyped>;

  /** `first` are tried before the rig's own dialer. */
  constructor(t: TestContext, options: Partial<ConnectionOptions> = {}, reliable = true, first: Dialer[] = []) {
    const dial: Dialer = (listener) => {
      const peer = new Peer(listener);
      this.peers.push(peer);
      queueMicrotask(() => {
        listener.opened();
      });
      const send = (frame: Uint8Array): void => {
        peer.take(toHex(frame));
      };
      return { name: "test", reliable, send, close: () => (peer.closed = true) };
    };
    this.connection = new Connection(this.replica, {
      dialers: [...first, dial],
      token: () => "ann",
      onEvent: (event) => this.events.push("cause" in event ? `${event.kind} ${event.cause.reason}` : event.kind),
      timeout: hour,
      handshakeTimeout: hour,
      ...options,
    });
    t.after(() => {
      this.connection.close();
    });
  }

  async seat(): Promise<Peer> {
    const peer = await next(this.peers);
    await next(peer.frames);
    peer.send(welcome);
    assert.equal(await next(peer.frames), "05");
    return peer;
  }

  /** Joins, and gives the replica its schema and a first view. */
  async play(): Promise<Peer> {
    const peer = await this.seat();
    assert.equal(await next(this.events), "joined");
    firstGame().start(this.replica, (packet) => {
      peer.send("00" + toHex(packet));
    });
    return peer;
  }
}

const conversations = readFileSync(join(root, "replicate/transport/testdata/transcripts.txt"), "utf8")
  .split(/\r?\n\r?\n/)
  .filter((text) => text.startsWith("transcript "));
assert(conversations.length > 0);

for (const conversation of conversations) {
  const [title, ...lines] = conversation.trim().split(/\r?\n/);
  test(`the golden ${title}`, async (t) => {
    const rig = new Rig(t, { timeout: lines.includes("client 04") ? 4000 : hour }); // only silence makes it ping
    let peer: Peer | undefined;
    for (const [verb, argument] of lines.map(cut)) {
      if (verb === "connect") peer = await next(rig.peers);
      // The transcripts' client offers formats 1 and 2, and this one only 2.
      else if (verb === "client")
        assert.equal(await next(peer?.frames ?? []), argument.replace(/^01 01 03/, "01 01 02").replaceAll(" ", ""));
      else if (verb === "server" || verb === "unknown") peer?.send(argument);
      else if (verb === "break" || verb === "restart") peer?.listener.failed(new Error(verb));
      else if (verb === "quit") rig.connection.close();
      else if (verb === "event") assert.equal(await next(rig.events), argument);
      else assert(["lost", "refuse", "kick", "shutdown"].includes(verb), verb);
    }
    assert.deepEqual([peer?.frames, rig.events], [[], []]);
  });
}

test("it falls back past dialers that throw, fail or hang", async (t) => {
  const closed: string[] = [];
  const carrier = (name: string) => ({ name, reliable: false, send: () => assert.fail("it is not open"), close: () => closed.push(name) });
  const fails: Dialer = (listener) => {
    queueMicrotask(() => {
      listener.failed(new Error("no route"));
    });
    return carrier("fails");
  };
  const rig = new Rig(t, { dialTimeout: 20 }, true, [webTransport("https://localhost"), fails, () => carrier("hangs")]); // Node has no WebTransport
  await rig.seat();
  assert.deepEqual([rig.events, closed, rig.connection.carrier], [["joined"], ["fails", "hangs"], "test"]);
});

test("the first connection gets one round", async (t) => {
  const rig = new Rig(t);
  (await next(rig.peers)).listener.failed(new Error("no route"));
  assert.equal(await next(rig.events), "left lost");
});

test("it repeats its hello, and gives up on a login that takes too long", async (t) => {
  const rig = new Rig(t, { handshakeTimeout: 600 });
  const peer = await next(rig.peers);
  peer.send("04"); // which it passes over, having no seat
  assert.equal(await next(rig.events), "left timeout");
  assert(peer.repeats > 0 && peer.closed);
  assert.deepEqual(
    peer.frames.map((frame) => frame.slice(0, 4)),
    ["0101", "0604"],
  );
});

test("it pings a silent server, drops it, and gives up when nothing answers", async (t) => {
  const rig = new Rig(t, { timeout: 400, reconnect: 1 });
  const peer = await rig.seat();
  assert.deepEqual([await next(rig.events), await next(rig.events), await next(rig.events)], ["joined", "dropped timeout", "left timeout"]);
  assert.deepEqual(
    peer.frames.map((frame) => frame.slice(0, 4)),
    [...new Array<string>(7).fill("04"), "0604"],
  );
});

test("on a carrier that may lose a Close, it repeats its own and answers the server's", async (t) => {
  const quitter = new Rig(t, {}, false);
  const left = await quitter.seat();
  quitter.connection.close();
  assert.deepEqual([await next(left.frames), await next(left.frames)], ["0601", "0601"]);
  left.send("0601");
  assert(left.closed);

  const kicked = await new Rig(t, {}, false).seat();
  kicked.send("060262");
  assert.deepEqual([kicked.frames, kicked.closed], [["060262"], true]);
});

for (const [frame, reason] of [
  ["", "protocol"],
  ["00", "protocol"],
  ["0400", "protocol"],
  ["06", "protocol"],
  ["0302", "unsupported"],
  ["00ffffff", "protocol"],
  ["06c8", "unknown"],
]) {
  test(`the frame "${frame}" ends the seat as ${reason}`, async (t) => {
    const rig = new Rig(t);
    (await rig.seat()).send(frame);
    assert.deepEqual([await next(rig.events), await next(rig.events)], ["joined", `left ${reason}`]);
  });
}

test("a format that was not offered is refused", async (t) => {
  const rig = new Rig(t);
  const peer = await next(rig.peers);
  await next(peer.frames);
  peer.send(welcome.replace("030102", "030101"));
  assert.equal(await next(rig.events), "left unsupported");
});

test("a token that fails, hangs or is too long ends the first round, and so does closing", async (t) => {
  for (const token of [() => Promise.reject(new Error("offline")), () => new Promise<string>(() => undefined), () => "é".repeat(513)]) {
    const rig = new Rig(t, { token, handshakeTimeout: 10 });
    assert.deepEqual([await next(rig.events), rig.peers], ["left lost", []]);
  }
  const rig = new Rig(t, { token: () => new Promise<string>(() => undefined) });
  rig.connection.close();
  assert.equal(await next(rig.events), "left quit");
});

test("update ticks at the server's rate, and sends once a frame", async (t) => {
  const rig = new Rig(t);
  const peer = await rig.play();
  const { tickInterval } = rig.replica;
  let ticks = 0;
  const update = (dt: number): number => rig.connection.update(dt, () => ticks++);
  assert.deepEqual([update(tickInterval / 2), ticks, peer.frames.length], [0.5, 0, 0]);
  assert.deepEqual([update(2 * tickInterval), ticks, peer.frames.length], [0.5, 2, 1]);
  assert.deepEqual([update(NaN), ticks], [0.5, 2]);
  update(hour);
  assert.equal(ticks, 2 + Math.floor(0.5 + 250 / tickInterval));
});

test("a resumed seat keeps the replica, and leaving fails what is pending", async (t) => {
  const rig = new Rig(t);
  const old = await rig.play();
  const upload = rig.replica.upload("file", {}, new Uint8Array(10));
  old.listener.failed(new Error("cut"));
  const peer = await rig.seat();
  old.send("00ffffff"); // which would end the seat, if the old connection still counted
  assert.deepEqual([rig.events.splice(0), rig.replica.ready], [["dropped lost", "resumed"], true]);
  peer.send("0603");
  await assert.rejects(upload.done, { code: "never-sent" });
  assert.deepEqual([await next(rig.events), rig.replica.size], ["left shutdown", 0]);
});

test("only encrypted addresses are dialed, but for loopback", () => {
  for (const url of ["ws://localhost:1", "ws://127.0.0.1:1", "ws://[::1]:1", "wss://example.com"])
    assert.equal(typeof webSocket(url), "function");
  for (const url of ["ws://example.com", "ws://127.0.0.1.example.com", "https://example.com"])
    assert.throws(() => webSocket(url), { code: "usage" });
  assert.throws(() => webTransport("http://localhost"), { code: "usage" });
  assert.throws(() => new Connection(new Replica(), { dialers: [] }), { code: "usage" });
});
