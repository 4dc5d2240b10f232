// Joins the page's parts, and runs its frames.

import type { ConnectionEvent } from "@earshot/client";

import { type Action, craft, use } from "./actions.js";
import { Client, type View } from "./client.js";
import { Controller } from "./controls.js";
import { element, show } from "./dom.js";
import { Hud } from "./hud.js";
import { Painter } from "./painter.js";

const client = new Client();
const { replica } = client;
const controller = new Controller();
const hud = new Hud();
const painter = new Painter(element("world", HTMLCanvasElement));
const welcome = element("welcome", HTMLDialogElement);
const play = element("play", HTMLButtonElement);
const line = element("line", HTMLInputElement);
let view: View | undefined;

/** Returns an error's message as a sentence. */
function explain(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).trim();
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

function askToJoin(why: string): void {
  document.body.classList.remove("playing");
  show("trouble", why);
  play.disabled = false;
  welcome.showModal();
}

function connectionChanged(event: ConnectionEvent): void {
  show("carrier", "carrier" in event ? event.carrier : "reconnecting…");
  if (event.kind === "left") askToJoin(`The connection has ended. ${explain(event.cause)}`);
  if (event.kind !== "joined") return;
  document.body.classList.add("playing");
  show("trouble", "");
  welcome.close();
}

function perform(action: Action | undefined): void {
  void action
    ?.run(replica)
    .catch(explain)
    .then((outcome) => {
      hud.notice(outcome);
    });
}

element("join", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  play.disabled = true;
  const name = element("name", HTMLInputElement).value.trim();
  client.join(name, new URLSearchParams(location.search).has("websocket"), connectionChanged).catch((error: unknown) => {
    askToJoin(explain(error));
  });
};
welcome.onclose = () => {
  if (!document.body.classList.contains("playing")) welcome.showModal();
};
element("help", HTMLButtonElement).onclick = () => {
  welcome.showModal();
};
element("use", HTMLButtonElement).onclick = () => {
  perform(view && use(view));
};
element("craft", HTMLButtonElement).onclick = () => {
  perform(view && craft);
};
element("buttons", HTMLElement).onmousedown = (event) => {
  event.preventDefault(); // a button that took the focus would take Space and Enter too
};

element("chat", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  try {
    if (line.value.trim() !== "") replica.send("say", { text: line.value });
    line.value = "";
    line.blur();
  } catch (error) {
    hud.notice(`Not sent. ${explain(error)}`);
  }
};
line.onkeydown = ({ key }) => {
  if (key === "Escape") line.blur();
};

replica.onEvent("chat", (chat) => {
  hud.hear(chat);
});
replica.onDownload("terrain", ({ dungeon }, download) => {
  download.done.then(
    (tiles) => {
      painter.setGround(dungeon, tiles);
    },
    () => undefined, // the player has moved on, and another follows
  );
});

let last: number | undefined;
requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  view = client.frame(now - (last ?? now), () => controller.read(view));
  last = now;
  if (!view) return;
  const usable = use(view);
  painter.paint(view, usable);
  hud.update(view, usable);
  show("corrections", String(client.prediction.corrections));
});
askToJoin("");
