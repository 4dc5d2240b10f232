// Draws the world from above, with the player in the middle. Lengths are in metres.

import type { View } from "./client.js";
import type { Arrow, Cart, Deposit, Player } from "./schema.js";
import { edge, gate, Item, type Point } from "./step.js";

/** How much the window's shorter side shows, unless its corners would then be out of the server's view. */
const shortSide = 36;
const longestDiagonal = 96;

export class Painter {
  readonly #pen: CanvasRenderingContext2D;
  /** By whether it is the dungeon's. */
  readonly #grounds = new Map<boolean, OffscreenCanvas>();
  #pixelsPerMetre = 1;

  constructor(canvas: HTMLCanvasElement) {
    const pen = canvas.getContext("2d", { alpha: false });
    if (!pen) throw new Error("this browser cannot draw on a canvas");
    this.#pen = pen;
  }

  /** Takes a shade for each tile. */
  setGround(dungeon: boolean, tiles: Uint8Array): void {
    const image = new ImageData(2 * edge, 2 * edge);
    const darkest = dungeon ? [34, 30, 46] : [58, 98, 56];
    for (let i = 0; i < image.data.length / 4; i++) image.data.set([...darkest.map((level) => level + (tiles[i] >> 5) * 4), 255], 4 * i);
    const ground = new OffscreenCanvas(image.width, image.height);
    ground.getContext("2d")?.putImageData(image, 0, 0);
    this.#grounds.set(dungeon, ground);
  }

  /** `usable` is ringed. */
  paint(view: View, usable: Point | undefined): void {
    const { me } = view;
    this.#lookAt(me);
    const ground = this.#grounds.get(me.inDungeon);
    if (ground) this.#pen.drawImage(ground, -edge, -edge, 2 * edge, 2 * edge);
    if (usable && me.cart === 0) this.#disc(usable.x, usable.z, 2.6, "#ffe9a833");
    if (!me.inDungeon) this.#camp();
    for (const deposit of view.deposits.values()) this.#deposit(deposit);
    this.#gate(me.inDungeon);
    for (const cart of view.carts.values()) this.#cart(cart);
    for (const wolf of view.wolves.values()) this.#wolf(wolf);
    for (const player of view.players.values()) this.#player(player, player === me);
    for (const arrow of view.arrows.values()) this.#arrow(arrow);
    for (const [key, player] of view.players) {
      const passenger = view.carts.get(player.cart)?.passenger === key;
      this.#label(player.name, player.x, player.z + (passenger ? 2.2 : -1.8));
    }
  }

  #lookAt({ x, z }: Point): void {
    const pen = this.#pen;
    const { canvas } = pen;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.resetTransform();
    this.#box(0, 0, width, height, "#10161a");
    const scale = Math.max(Math.min(width, height) / shortSide, Math.hypot(width, height) / longestDiagonal);
    this.#pixelsPerMetre = scale / devicePixelRatio;
    pen.setTransform(scale, 0, 0, scale, width / 2 - x * scale, height / 2 - z * scale);
    pen.imageSmoothingEnabled = false;
  }

  #disc(x: number, z: number, radius: number, colour: string): void {
    this.#pen.fillStyle = colour;
    this.#pen.beginPath();
    this.#pen.arc(x, z, radius, 0, 2 * Math.PI);
    this.#pen.fill();
  }

  #box(x: number, z: number, width: number, depth: number, colour: string): void {
    this.#pen.fillStyle = colour;
    this.#pen.fillRect(x, z, width, depth);
  }

  /** Fills an SVG path, placed at a point, turned and scaled. */
  #shape({ x, z }: Point, path: string, colour: string, angle = 0, size = 1): void {
    const pen = this.#pen;
    pen.save();
    pen.translate(x, z);
    pen.rotate(angle);
    pen.scale(size, size);
    pen.fillStyle = colour;
    pen.fill(new Path2D(path));
    pen.restore();
  }

  #label(text: string, x: number, z: number): void {
    const pen = this.#pen;
    pen.save();
    pen.translate(x, z);
    pen.scale(1 / this.#pixelsPerMetre, 1 / this.#pixelsPerMetre);
    pen.font = "600 12px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    pen.lineWidth = 3;
    pen.strokeStyle = "#10161acc";
    pen.fillStyle = "#f4f1e8";
    pen.strokeText(text, 0, 0);
    pen.fillText(text, 0, 0);
    pen.restore();
  }

  #camp(): void {
    this.#disc(0, 0, 3.2, "#8a7650");
    this.#disc(0, 0, 2.7, "#9a865c");
  }

  #gate(inDungeon: boolean): void {
    this.#shape(gate, "M-2 1.5V-.4a2 2 0 0 1 4 0V1.5z", "#a3a7ad");
    this.#shape(gate, "M-1.3 1.5V-.4a1.3 1.3 0 0 1 2.6 0V1.5z", inDungeon ? "#b9e59a" : "#2a2140");
    this.#label(inDungeon ? "Way out" : "Dungeon", gate.x, gate.z - 3.3);
  }

  #deposit(deposit: Deposit): void {
    const { x, z, left } = deposit;
    const item: Item = deposit.item;
    const size = 0.7 + Math.min(left, 60) / 60;
    this.#disc(x + 0.3, z + 0.4, size, "#00000030");
    if (item === Item.Wood) {
      this.#disc(x, z, size, left > 0 ? "#1f5130" : "#7a5632");
      if (left > 0) this.#disc(x - 0.25, z - 0.3, 0.65 * size, "#2f7442");
    } else {
      this.#shape(deposit, "M-1 .3-.6-.7.3-.9 1-.2.8.7-.3.9z", "#7d838c", x, size);
      if (left > 0) this.#shape(deposit, "M-.6 0-.4-.55.25-.65.6-.15 0 .3z", "#aeb4bc", x, size);
    }
  }

  #cart({ x, z }: Cart): void {
    for (const dx of [-1.2, 0.4]) this.#box(x + dx, z - 1.25, 0.8, 2.5, "#2b2118");
    this.#box(x - 1.6, z - 0.95, 3.2, 1.9, "#6e4522");
    this.#box(x - 1.4, z - 0.75, 2.8, 1.5, "#b07d45");
  }

  #wolf(wolf: Point): void {
    this.#shape(wolf, "M-.9-1.1-.3-.6h.6l.6-.5L1 .1 0 1.1-1 .1z", "#c9ccd4");
    for (const dx of [-0.35, 0.35]) this.#disc(wolf.x + dx, wolf.z - 0.05, 0.16, "#c22b2b");
  }

  #player({ x, z, health }: Player, isMe: boolean): void {
    this.#disc(x, z, 0.75, "#10161a");
    this.#disc(x, z, 0.6, isMe ? "#ffcf5c" : "#74c0fc");
    if (health === 100) return;
    this.#box(x - 1, z + 1, 2, 0.3, "#10161a");
    this.#box(x - 1, z + 1, health / 50, 0.3, "#ff6b5e");
  }

  #arrow(arrow: Arrow): void {
    this.#shape(arrow, "M-1.2-.08H0v-.22l.6.3-.6.3V.08h-1.2z", "#fff4d0", Math.atan2(arrow.vz, arrow.vx));
  }
}
