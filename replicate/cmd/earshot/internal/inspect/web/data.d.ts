// What the Go side writes into the page.

interface Part { name: string; bits: number }
interface Field { name: string; type: string; axis: "" | "x" | "y" | "z" }
/** A float or an angle, or else the text to show. */
type Value = number | string;

/** Keys are index × 65,536 + generation, and layouts are numbered as they are described. */
type Step =
  | ["layout", name: string, fields: Field[]]
  | ["hold", key: number, layout: number, how: string] // and forget its values
  | ["set", key: number, ...placesAndValues: Value[]]
  | ["leave", key: number, why: string]
  | ["event", layout: number, ...values: Value[]]
  | ["crowds", ...crowds: Crowd[]]
  | ["tick", tick: number, inGap: boolean]; // of the steps since the last
type Crowd = [x: number, z: number, count: number];

interface Data {
  name: string;
  summary: string;
  table: { bits: number; seconds: number; first_tick: number; last_tick: number; parts: Part[] };
  /** The recording's first tick. */
  origin: number;
  /** In seconds. */
  interval: number;
  columnTicks: number;
  /** Bits by column, for the table's first parts and then for all the rest. */
  series: number[][];
  limit: number;
  /** The first tick whose steps did not fit, or 0. */
  full: number;
  advice: string;
  steps: Step[];
}

// What the page makes of it.

interface Layout { name: string; fields: Field[]; x: number; z: number }
interface Entity { layout: Layout; how: string; values: (Value | undefined)[] }
interface World { held: Map<number, Entity>; crowds: Crowd[] }
/** The steps before `end` lead to this tick. Some frames keep the world that they lead to. */
interface Frame { tick: number; end: number; inGap: boolean; world?: World }
interface Happening { tick: number; text: string; about: string[]; isEvent: boolean }
