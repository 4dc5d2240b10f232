export { type Carrier, type CarrierListener, type Dialer, webSocket, webTransport } from "./carriers.js";
export { Connection, type ConnectionEvent, type ConnectionOptions } from "./connection.js";
export { EarshotError, type ErrorCode } from "./errors.js";
export { CloseError, type CloseReason } from "./link.js";
export { Prediction, type PredictionOptions, type Scene, type SpawnOptions } from "./prediction.js";
export { Replica, type ReplicaOptions } from "./replica.js";
export type * from "./types.js";
