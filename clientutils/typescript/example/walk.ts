import { Connection, Replica, webSocket } from "@earshot/client";

import { schema } from "./outpost.js";

const server = process.argv[2];
const login = await fetch(`${server}/login?name=walker`);
const { websocket, token } = (await login.json()) as { websocket: string; token: string };

const replica = new Replica(schema);
const connection = new Connection(replica, {
  dialers: [webSocket(websocket)],
  token: () => token,
  onEvent: (event) => {
    console.log(event.kind, "cause" in event ? event.cause.message : event.carrier);
    if (event.kind === "left") clearInterval(frames);
  },
});

let last = performance.now();
const frames = setInterval(() => {
  const now = performance.now();
  connection.update(now - last, () => {
    replica.sendInput({ moveX: 1, moveZ: 0, aimX: 0, aimZ: 0, shoot: false, recall: false });
  });
  last = now;
  const me = replica.drawn("player").get(replica.followed);
  if (me && me.x > 5) {
    console.log(`${me.name} has walked 5 metres`);
    connection.close();
  }
}, 16);
