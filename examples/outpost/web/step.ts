// game/step.go again, rounded as Go rounds a float32, so that the page predicts what the server will do.

import type { Scene } from "@earshot/client";

import type { Arrow, Cart, Controls, Game, Player } from "./schema.js";

export enum Item {
  Wood,
  Stone,
  Arrows,
}

export interface Point {
  readonly x: number;
  readonly z: number;
}

// Lengths are in metres, and speeds in metres a tick.
export const edge = 64;
export const reach = 4;
export const gate: Point = { x: 0, z: -12 };
const walkSpeed = 0.25;
const cartSpeed = 0.5;
const arrowSpeed = 1.25;
const cartGrip = 0.25;
const reloadTicks = 10;

const { fround } = Math;

export function carried(player: Player, item: Item): number {
  return player.bag.get(item)?.count ?? 0;
}

export function step(scene: Scene<Game>, input: Controls): void {
  const me = scene.edit("player", scene.followed);
  if (!me) return;
  me.reload = Math.max(0, me.reload - 1);
  if (me.cart !== 0) {
    const cart = scene.edit("cart", me.cart);
    if (cart) drive(cart, input);
    return;
  }

  const walk = scaled(input.moveX, input.moveZ, walkSpeed);
  me.x = onGround(me.x + walk.x);
  me.z = onGround(me.z + walk.z);
  if (input.recall) {
    me.x = me.z = 0;
    scene.teleport(scene.followed);
  }
  const arrows = carried(me, Item.Arrows);
  if (input.shoot && me.reload === 0 && arrows > 0) {
    me.bag = new Map(me.bag).set(Item.Arrows, { count: arrows - 1 });
    me.reload = reloadTicks;
    const flight = scaled(input.aimX, input.aimZ, arrowSpeed);
    scene.spawn("arrow", { x: me.x, z: me.z, vx: flight.x, vz: flight.z });
  }
}

function drive(cart: Cart, input: Controls): void {
  const wanted = scaled(input.moveX, input.moveZ, cartSpeed);
  cart.vx = approach(cart.vx, wanted.x);
  cart.vz = approach(cart.vz, wanted.z);
  cart.x = onGround(cart.x + cart.vx);
  cart.z = onGround(cart.z + cart.vz);
}

function approach(from: number, to: number): number {
  const gap = fround(to - from);
  return Math.abs(gap) > 1 / 32 ? fround(from + fround(gap * cartGrip)) : to;
}

export function fly(arrow: Arrow): void {
  arrow.x = fround(arrow.x + arrow.vx);
  arrow.z = fround(arrow.z + arrow.vz);
}

function scaled(x: number, z: number, speed: number): Point {
  const length = fround(Math.sqrt(fround(fround(x * x) + fround(z * z))));
  const factor = fround(speed / Math.max(1, length));
  return { x: fround(x * factor), z: fround(z * factor) };
}

function onGround(v: number): number {
  return Math.min(Math.max(fround(v), -edge), edge);
}
