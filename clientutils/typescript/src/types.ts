/** Names an entity: its index × 65,536 + its generation. Keys are never reused, and 0 names nothing. */
export type Key = number;

/** A rotation. One that is hidden reads as all zeros. */
export interface Quat {
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly w: number;
}

/** The value of any field. Collections are shared between calls, so never change one in place. */
export type FieldValue =
  | number
  | bigint
  | boolean
  | string
  | Quat
  | Uint8Array
  | readonly Readonly<Fields>[]
  | ReadonlyMap<number | bigint | string, Readonly<Fields>>;

/** An entity, event, input or message with no generated type: its fields by name. */
export interface Fields {
  [name: string]: FieldValue;
}

/** The types of a game's records by name, as `earshot generate` writes them. */
export interface GameTypes {
  kinds: object;
  events: object;
  input: object;
  messages: object;
  requests: object;
  downloads: object;
  uploads: object;
}

/** Any game, for a replica that has no generated types. */
export interface Untyped extends GameTypes {
  kinds: Record<string, Fields>;
  events: Record<string, Fields>;
  input: Fields;
  messages: Record<string, Fields>;
  requests: Record<string, { request: Fields; reply: Fields }>;
  downloads: Record<string, Fields>;
  uploads: Record<string, Fields>;
}

/** A saved schema, as `earshot generate` writes it. */
export interface Schema<G extends GameTypes> {
  /** The bytes of Go's `Schema.MarshalBinary`, in base64. */
  readonly description: string;
  /** Only carries the types, and is never set. */
  readonly types?: G;
}

/** The names in one of a game's lists. */
export type Name<List> = keyof List & string;

/** Why an entity is no longer held. */
export type Departure = "out of view" | "destroyed" | "disconnected";

/** What a replica calls about one kind of entity. */
export interface KindHandlers<T> {
  enter?: (key: Key, value: T) => void;
  /** Its state, or what it shows, has changed, or the target of one of its Refs has arrived. */
  change?: (key: Key, value: T) => void;
  /** It has gone, and this was its last state. */
  leave?: (key: Key, value: T, why: Departure) => void;
}

/** How a replica holds an entity. */
export interface Sighting {
  kind: string;
  /** The tick at which the server held this state. */
  tick: number;
  near: boolean;
  subscribed: boolean;
  followed: boolean;
  /** Its owner-only fields are shown. */
  owned: boolean;
  /** Its group-only fields are shown. */
  grouped: boolean;
  /** This client's inputs move it. */
  controlled: boolean;
  /** Its collections are of an earlier tick, while a large change is on its way. */
  behind: boolean;
}

/** A summary of entities beyond the view. */
export interface Crowd {
  readonly x: number;
  readonly z: number;
  readonly count: number;
}

/** A download or an upload. */
export interface Transfer {
  /** Its length in bytes. */
  readonly size: number;
  /** How many of those have arrived. */
  readonly progress: number;
  /** Resolves with its bytes once all have arrived. */
  readonly done: Promise<Uint8Array>;
  /** Ends it as "cancelled" unless it is over, and tells the server. */
  cancel(): void;
}
