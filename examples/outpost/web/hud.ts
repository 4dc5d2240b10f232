// The text over the world.

import type { Action } from "./actions.js";
import type { View } from "./client.js";
import { element, namedItem, show } from "./dom.js";
import type { Chat } from "./schema.js";
import { carried, Item } from "./step.js";

const chatLines = 50;
const listedPlayers = 6;
const noticeTime = 4000;

export class Hud {
  #listed = "";
  #noticeTimer: number | undefined;

  update({ me, players }: View, usable: Action | undefined): void {
    show("wood", String(carried(me, Item.Wood)));
    show("stone", String(carried(me, Item.Stone)));
    show("arrows", String(carried(me, Item.Arrows)));
    show("health", String(me.health));
    show("place", me.inDungeon ? "Dungeon" : "Outpost");
    show("position", `${Math.round(me.x)}, ${Math.round(me.z)}`);
    show("action", usable?.label ?? "Nothing in reach");
    element("use", HTMLButtonElement).disabled = !usable;

    const best = [...players.values()].sort((a, b) => b.score - a.score).slice(0, listedPlayers);
    const listed = JSON.stringify(best.map(({ name, score }) => [name, score]));
    if (listed === this.#listed) return;
    this.#listed = listed;
    element("nearby", HTMLElement).replaceChildren(...best.map(({ name, score }) => namedItem(name, String(score))));
  }

  hear({ name, text }: Chat): void {
    const log = element("log", HTMLElement);
    log.append(namedItem(name, text));
    if (log.children.length > chatLines) log.firstElementChild?.remove();
    log.scrollTop = log.scrollHeight;
  }

  notice(text: string): void {
    const notice = element("notice", HTMLElement);
    notice.textContent = text;
    notice.classList.add("fresh");
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => {
      notice.classList.remove("fresh");
    }, noticeTime);
  }
}
