// What the player can ask of the server from where they stand.

import type { Key, Replica } from "@earshot/client";

import type { View } from "./client.js";
import type { Game } from "./schema.js";
import { carried, gate, Item, type Point, reach } from "./step.js";

export interface Action {
  readonly label: string;
  /** Resolves with the outcome in words, or rejects with the server's refusal. */
  run(replica: Replica<Game>): Promise<string>;
}

function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.z - b.z);
}

export function nearest<T extends Point>(from: Point, things: Iterable<T>, within: number): T | undefined {
  return [...things].filter((thing) => distance(from, thing) <= within).sort((a, b) => distance(from, a) - distance(from, b))[0];
}

function gather(target: Key, item: Item): Action {
  const material = item === Item.Wood ? "wood" : "stone";
  return {
    label: `Gather ${material}`,
    run: async (replica) => `You took ${(await replica.request("gather", { target })).count} ${material}.`,
  };
}

function board(target: Key): Action {
  return {
    label: "Board the cart",
    run: async (replica) => ((await replica.request("ride", { target })).driving ? "You are driving." : "You are the passenger."),
  };
}

const getOff: Action = {
  label: "Get off",
  run: (replica) => replica.request("ride", { target: 0 }).then(() => "You are on foot."),
};

function travel(dungeon: boolean): Action {
  return {
    label: dungeon ? "Enter the dungeon" : "Leave the dungeon",
    run: (replica) => replica.request("travel", { dungeon }).then(() => (dungeon ? "This dungeon is yours alone." : "You are outside.")),
  };
}

/** Returns the use of the nearest thing within reach, and where that is. */
export function use({ me, deposits, carts }: View): (Action & Point) | undefined {
  const at = ({ x, z }: Point, action: Action): Action & Point => ({ x, z, ...action });
  if (me.cart !== 0) return at(me, getOff);
  const choices = [at(gate, travel(!me.inDungeon))];
  for (const [key, deposit] of deposits) if (deposit.left > 0) choices.push(at(deposit, gather(key, deposit.item)));
  for (const [key, cart] of carts) if (cart.passenger === 0) choices.push(at(cart, board(key)));
  return nearest(me, choices, reach);
}

/** Makes as many arrows as the bag allows. With too little it asks for one, so that the server says what is missing. */
export const craft: Action = {
  label: "Craft",
  async run(replica) {
    const me = replica.get("player", replica.followed); // the drawn bag may still lack what was just gathered
    const most = me ? Math.min(carried(me, Item.Wood), carried(me, Item.Stone)) : 0;
    return `Arrows made: ${(await replica.request("craft", { item: Item.Arrows, count: Math.max(most, 1) })).count}.`;
  },
};
