// Plays a transcript of docs/protocol.md to a replica.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";

import { readDescription } from "../src/description.js";
import { EarshotError, type Fields, type Key, Replica, type Transfer, type Untyped } from "../src/index.js";
import type { Catalog, Layout } from "../src/layout.js";
import { encodeText } from "../src/text.js";
import { cut, fromHex, readSteps, root, type Step, toHex } from "./steps.js";
import { format, formatKey, quote, Scanner } from "./values.js";

const goldenFolder = join(root, "internal/protocol/testdata/format2");
export const golden = readdirSync(goldenFolder).flatMap((name) => (name.endsWith(".txt") ? [join(goldenFolder, name)] : []));

function outcome({ code }: EarshotError): string {
  return code === "never-sent" ? "unsent" : code === "outcome-unknown" ? "unknown" : "cancelled";
}

function named<L extends Layout>(layouts: readonly L[], name: string): L {
  return layouts.find((l) => l.name === name) ?? assert.fail(`the client has no "${name}"`);
}

class Client {
  readonly #replica: Replica;
  readonly #own: Catalog;
  #clock: number | undefined;
  #results: string[] = [];
  /** What the observer saw of the last packet, which it sees only if that was applied. */
  #applied: { synced: number | undefined } | undefined;
  /** The last line of each entity that has been held in this stream. */
  readonly #entities = new Map<Key, string>();
  #stream: unknown;
  #crowds = "";
  #download: Transfer | undefined;
  #uploads: { readonly transfer: Transfer; outcome?: string }[] = [];

  constructor(description: Uint8Array, typed: boolean) {
    this.#own = readDescription(description);
    const schema = typed ? { description: Buffer.from(description).toString("base64") } : undefined;
    const replica = (this.#replica = new Replica<Untyped>(schema, { budget: 2 ** 31 - 1 }));
    const { core } = replica;
    core.observer = {
      advance: () => undefined,
      applied: (live, synced) => {
        if (live !== this.#stream) this.#entities.clear();
        this.#stream = live;
        const predicts = this.#own.input && replica.sighting(replica.followed)?.kind === this.#own.kinds.at(0)?.name;
        this.#applied = { synced: synced && predicts && replica.followed !== 0 ? core.inputs.last - core.inputs.run : undefined };
      },
    };
    this.#listen();
  }

  /** Says a result in its turn among those of promises. */
  #sayLater(...words: string[]): void {
    queueMicrotask(() => {
      this.#say(...words);
    });
  }

  #say(...words: string[]): void {
    this.#results.push(words.join(" "));
  }

  #listen(): void {
    for (const { name } of this.#own.kinds) {
      this.#replica.onKind(name, {
        enter: (key) => {
          this.#entities.set(key, "");
          this.#sayLater("enter", formatKey(key));
        },
        change: (key) => {
          this.#sayLater("change", formatKey(key));
        },
        leave: (key, _, why) => {
          this.#sayLater("leave", formatKey(key), why);
        },
      });
    }
    for (const { name, fields } of this.#own.events) {
      this.#replica.onEvent(name, (value, tick) => {
        this.#sayLater("event", `@${tick}`, name, ...format(fields, value));
      });
    }
    for (const { name, fields } of this.#own.payloads) {
      this.#replica.onDownload(name, (header, download) => {
        this.#sayLater("download", name, ...format(fields, header));
        this.#download = download;
        download.done.then(
          (data) => {
            this.#say("download", String(crc32(data)));
          },
          () => {
            this.#say("download cancelled");
          },
        );
      });
    }
  }

  async perform(verb: string, argument: string): Promise<string[]> {
    this.#results = [];
    if (verb === "down") await this.#down(fromHex(argument));
    else if (verb === "clock") this.#clock = Number(argument);
    else if (verb === "up") this.#up();
    else if (verb === "draw") this.#draw(Number(argument));
    else await this.#act(verb, argument);
    return this.#results;
  }

  async #down(packet: Uint8Array): Promise<void> {
    const replica = this.#replica;
    this.#applied = undefined;
    const sound = succeeds(() => replica.apply(packet, this.#clock));
    await Promise.resolve();
    const applied = this.#applied as { synced: number | undefined } | undefined;
    if (!applied || !sound) {
      this.#say(applied ? "ended" : "refused");
      return;
    }
    this.#sayUploads();
    this.#say(`tick ${replica.tick}${replica.complete ? " complete" : ""}`);
    if (applied.synced !== undefined) this.#say(`synced ${applied.synced}`);
    this.#sayHeld();
    const crowds = replica.crowds.map(({ x, z, count }) => `crowd x=${x} z=${z} count=${count}`);
    if (crowds.join() !== this.#crowds) this.#results.push(...(crowds.length > 0 ? crowds : ["crowd none"]));
    this.#crowds = crowds.join();
  }

  #sayUploads(): void {
    for (const { outcome } of this.#uploads) if (outcome) this.#say("upload", outcome);
    this.#uploads = this.#uploads.filter((upload) => !upload.outcome);
  }

  #sayHeld(): void {
    const replica = this.#replica;
    for (const [key, last] of [...this.#entities].sort(([a], [b]) => a - b)) {
      const sighting = replica.sighting(key);
      if (!sighting) continue;
      const { kind, tick } = sighting;
      const facts = { ...sighting, followed: key === replica.followed };
      const how = (["near", "subscribed", "followed", "owned", "grouped", "controlled", "behind"] as const).filter((word) => facts[word]);
      const values = format(named(this.#own.kinds, kind).fields, replica.get(kind, key) ?? assert.fail("it is held, and has no value"));
      const line = ["held", formatKey(key), `@${tick}`, how.join(), kind, ...values].join(" ");
      if (line !== last) this.#say(line);
      this.#entities.set(key, line);
    }
  }

  #up(): void {
    const ack = this.#replica.acknowledge(this.#clock);
    if (ack) this.#say(toHex(ack));
  }

  #draw(tick: number): void {
    const drawn = this.#own.kinds.flatMap((l) => [...this.#replica.drawn(l.name, tick)].map(([key, value]) => ({ key, value, l })));
    for (const { key, value, l } of drawn.sort((a, b) => a.key - b.key)) {
      if (this.#entities.has(key)) this.#say(formatKey(key), l.name, ...format(l.fields, value));
    }
  }

  async #act(verb: string, argument: string): Promise<void> {
    const [name, values] = cut(argument);
    const sent = succeeds(() => {
      if (verb === "input") this.#replica.sendInput(new Scanner(argument).record(this.#own.input?.fields ?? []));
      else if (verb === "call") this.#call(name, values);
      else if (verb === "upload") this.#upload(name, new Scanner(values));
      else if (verb === "withdraw") this.#uploads.at(0)?.transfer.cancel();
      else if (verb === "decline") this.#download?.cancel();
      else assert.fail(`"${verb}" is no step`);
    });
    await Promise.resolve();
    if (!sent) this.#say("refused");
    if (verb === "withdraw") this.#sayUploads();
  }

  #call(name: string, values: string): void {
    const { fields, reply } = named(this.#own.calls, name);
    const value = new Scanner(values).record(fields);
    if (!reply) {
      this.#replica.send(name, value);
      return;
    }
    this.#replica.request(name, value).then(
      (answer: Fields) => {
        this.#say("reply", ...format(reply.fields, answer));
      },
      (error: unknown) => {
        assert(error instanceof EarshotError);
        if (error.code === "refused") this.#say("reply refused", quote(encodeText(error.message)));
        else this.#say(outcome(error) === "cancelled" ? "refused" : `reply ${outcome(error)}`);
      },
    );
  }

  #upload(name: string, scanner: Scanner): void {
    const transfer = this.#replica.upload(name, scanner.record(named(this.#own.payloads, name).fields), scanner.bytes());
    const upload: { transfer: Transfer; outcome?: string } = { transfer };
    this.#uploads.push(upload);
    transfer.done.then(
      () => (upload.outcome = "done"),
      (error: unknown) => (upload.outcome = outcome(error as EarshotError)),
    );
  }
}

/** Reports false for the library's own error. Any other is a fault in it. */
function succeeds(run: () => unknown): boolean {
  try {
    run();
    return true;
  } catch (error) {
    if (error instanceof EarshotError) return false;
    throw error;
  }
}

/** Returns the packet of a `down` in one round of a `repeat`. */
function varied(argument: string, round: number): string {
  const [hex, ...changes] = argument.split(" ");
  const bytes = fromHex(hex);
  for (const change of changes) {
    const [bit, width, step] = change.split(":").map(Number);
    let carry = round * step;
    for (let at = bit; at < bit + width; at++) {
      carry += (bytes[at >> 3] >> (at & 7)) & 1;
      bytes[at >> 3] = (bytes[at >> 3] & ~(1 << (at & 7))) | ((carry & 1) << (at & 7));
      carry = Math.floor(carry / 2);
    }
  }
  return toHex(bytes);
}

async function repeat(client: Client, steps: readonly Step[], rounds: number): Promise<void> {
  for (let round = 0; round < rounds; round++) {
    for (const { verb, argument, line } of steps) {
      const results = await client.perform(verb, verb === "down" ? varied(argument, round) : argument);
      assert(verb !== "down" || results[0] !== "refused", `line ${line} is refused in round ${round}`);
    }
  }
}

/** Checks every result of a transcript. Unless `typed`, the replica is not given its own schema. */
export async function play(path: string, typed: boolean, steps = readSteps(path)): Promise<{ packets: number; refused: number }> {
  const count = { packets: 0, refused: 0 };
  let description = "";
  let client: Client | undefined;
  for (let i = 0; i < steps.length; i++) {
    const { verb, argument, line, results } = steps[i];
    if (verb === "new") {
      description = argument || description;
      client = new Client(fromHex(description), typed);
      continue;
    }
    assert(client, `${path}:${line}: there is no client yet`);
    if (verb === "repeat") {
      const end = steps.findIndex((step, at) => at > i && step.verb === "end");
      await repeat(client, steps.slice(i + 1, end), Number(argument));
      i = end;
      continue;
    }
    const got = await client.perform(verb, argument);
    if (got.join("\n") !== results.join("\n")) assert.deepEqual({ at: `${path}:${line}`, results: got }, { at: "", results });
    if (verb === "down") count.packets++;
    if (verb === "down" && got[0] === "refused") count.refused++;
  }
  return count;
}
