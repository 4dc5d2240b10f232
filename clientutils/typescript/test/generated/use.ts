// Only compiled: the output of earshot generate, for an empty schema and for one with every type and awkward names.

import { Connection, Prediction, Replica, webSocket } from "@earshot/client";

import * as empty from "../../../../replicate/cmd/earshot/internal/generate/testdata/empty.js";
import * as hostile from "../../../../replicate/cmd/earshot/internal/generate/testdata/hostile.js";

export async function use(zeros: hostile.Zeros, craft: hostile.Craft): Promise<hostile.CraftReply2> {
  const replica = new Replica(hostile.schema);
  const connection = new Connection(replica, { dialers: [webSocket("ws://localhost")] });
  const prediction = new Prediction(replica, {
    step: (scene) => {
      scene.spawn("zeros", zeros);
      // @ts-expect-error A field is missing.
      scene.spawn("zeros", { float: 1 });
    },
  });
  prediction.predict("zeros", { move: (state) => state.float++ });
  prediction.drawn("zeros", connection.update(16)) satisfies Map<number, hostile.Zeros>;
  replica.get("zeros", 1)?.huge satisfies bigint | undefined;
  replica.onKind('"); evil(); ("', { enter: (_, value) => value satisfies hostile.Evil });
  // @ts-expect-error There is no such kind.
  replica.all("zeroes");
  // @ts-expect-error A request is not a message.
  replica.send("craft", craft);
  // @ts-expect-error This schema has no input.
  new Replica(empty.schema).sendInput({});
  return replica.request("craft", craft);
}
