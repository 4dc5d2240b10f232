import { basename } from "node:path";

import type { GameTypes, Replica } from "../src/index.js";
import { fromHex, readSteps, transcribe } from "./steps.js";

/** The start of a real server's stream. */
interface Opening {
  readonly description: Uint8Array;
  readonly packets: readonly Uint8Array[];
  /** Delivers packets until the replica has its first view, and returns how many that took. */
  start<G extends GameTypes>(replica: Replica<G>, deliver?: (packet: Uint8Array) => void): number;
}

let opening: Opening | undefined;

/** Returns the first game of transcribe-frames, whose types are in frames.ts. */
export function firstGame(): Opening {
  if (opening) return opening;
  const steps = readSteps(transcribe(basename(process.argv[1]), "transcribe-frames", "-games", "1"));
  const [description, ...packets] = steps
    .filter(({ verb }) => verb === "new" || verb === "down")
    .map(({ argument }) => fromHex(argument.split(" ")[0]));
  opening = {
    description,
    packets,
    start(replica, deliver = (packet) => replica.apply(packet)) {
      let used = 0;
      while (replica.followed === 0) deliver(packets[used++]);
      return used;
    },
  };
  return opening;
}
