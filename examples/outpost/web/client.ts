// The replica, its prediction and its connection: what any game's page needs.

import { Connection, type ConnectionEvent, type Key, Prediction, Replica, webSocket, webTransport } from "@earshot/client";

import { type Arrow, type Cart, type Controls, type Deposit, type Game, type Player, schema, type Wolf } from "./schema.js";
import { fly, step } from "./step.js";

/** The world as one frame draws it. Riders are placed on the ground, like everything else. */
export interface View {
  readonly me: Player;
  readonly myKey: Key;
  readonly players: ReadonlyMap<Key, Player>;
  readonly carts: ReadonlyMap<Key, Cart>;
  readonly arrows: ReadonlyMap<Key, Arrow>;
  readonly deposits: ReadonlyMap<Key, Deposit>;
  readonly wolves: ReadonlyMap<Key, Wolf>;
}

interface Invitation {
  readonly token: string;
  readonly websocket: string;
  readonly webtransport: string;
  readonly pin: string;
}

async function logIn(name: string): Promise<Invitation> {
  const response = await fetch(`login?${new URLSearchParams({ name })}`);
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Invitation;
}

export class Client {
  readonly replica = new Replica(schema);
  readonly prediction = new Prediction(this.replica, { step, smoothing: 150 });
  #connection: Connection<Game> | undefined;

  constructor() {
    this.prediction.predict("player");
    this.prediction.predict("cart");
    this.prediction.predict("arrow", { move: fly });
  }

  /** Begins to connect. Call it again only after "left". */
  async join(name: string, onlyWebSocket: boolean, onEvent: (event: ConnectionEvent) => void): Promise<void> {
    const invitation = await logIn(name);
    const pin = Uint8Array.from(invitation.pin.match(/../g) ?? [], (byte) => parseInt(byte, 16));
    const socket = webSocket(invitation.websocket);
    this.#connection = new Connection(this.replica, {
      dialers: onlyWebSocket ? [socket] : [webTransport(invitation.webtransport, [pin]), socket],
      token: async () => (await logIn(name)).token, // the first may have expired by the time that it rejoins
      onEvent,
    });
  }

  /** Plays `dt` milliseconds, and reads the controls once a tick. There is no view until the player has arrived. */
  frame(dt: number, controls: () => Controls): View | undefined {
    const { replica, prediction } = this;
    const alpha = this.#connection?.update(dt, () => prediction.send(controls()));
    const players = prediction.drawn("player", alpha);
    const carts = prediction.drawn("cart", alpha);
    for (const player of players.values()) {
      const cart = carts.get(player.cart);
      player.x += cart?.x ?? 0;
      player.z += cart?.z ?? 0;
    }
    const myKey = replica.followed;
    const me = players.get(myKey);
    const arrows = prediction.drawn("arrow", alpha);
    return me && { me, myKey, players, carts, arrows, deposits: replica.drawn("deposit"), wolves: replica.drawn("wolf") };
  }
}
