// What the page and the Go client pass each other. The Go types of the same names say more.

type Pen = CanvasRenderingContext2D;
/** In metres. */
interface Place { x: number; z: number }
/** In pixels. */
interface Offset { x: number; y: number }

type Rules = Record<
  "edge" | "viewRadius" | "playerRadius" | "parties" | "maxHealth" | "damage" |
  "magazine" | "reloadTicks" | "maxName" | "minBudget" | "defaultBudget" | "maxBudget",
  number
>;

interface Figure extends Place { seat: number; aim: number; state: number; shielded: boolean }
interface Self extends Figure { health: number; ammo: number; cooldown: number }
interface Member extends Figure { health: number; near: boolean }
interface Standing { seat: number; name: string; bot: boolean; score: number }
interface Crowd extends Place { count: number }
interface Effect extends Place { kind: "shot" | "hit" | "kill" | "pop"; seat: number; victim: number }
type Sprite = [look: number, x: number, z: number, radius: number, angle: number];

// An empty slice arrives as null.
interface Picture { figures: Figure[] | null; sprites: Sprite[] | null }
interface Replay extends Picture { killer: number; effects: Effect[] | null }
interface Scene extends Picture {
  me: Self;
  party: Member[] | null;
  standings: Standing[] | null;
  crowds: Crowd[] | null;
  effects: Effect[] | null;
  replay: Replay | null;
  stepped: boolean;
  entities: number;
  renderDelay: number;
  corrections: number;
}

interface Bits { total: number; players: number; moths: number; props: number }
/** game.Report; the browser has a Report of its own. */
interface Readings {
  millis: number;
  bits: Bits;
  budget: number;
  roundTrip: number;
  loss: number;
  waiting: number;
  entities: number;
}

/** client.Screen; the browser has a Screen of its own. */
type Frame = (Scene | (Omit<Scene, "me"> & { me: null })) & {
  trouble: string;
  carrier: string;
  report: Readings | null;
  truth: Picture | null;
};

/** client.Controls */
interface ControlState { dx: number; dz: number; aimX: number; aimZ: number; fire: boolean; reload: boolean }

interface Client {
  rules: Rules;
  frame(controls: ControlState, millis: number): string;
  configure(name: string, budget: number, truth: boolean): void;
  setNetwork(latencyMillis: number, lossPercent: number): void;
}

// The client calls these two.
declare var arenaReady: (client: Client) => void;
declare var arenaPin: () => Promise<string>;

/** For the console and for tests. */
declare var arena: {
  scene: Frame | null;
  hits: number[];
  painter: import("./web/painter.js").Painter;
  graph: import("./web/graph.js").Graph;
};

/** From Go's wasm_exec.js. */
declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}
