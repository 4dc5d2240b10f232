// The panels. Names come from other players, so they only ever go into textContent.

import { $, setText } from "./dom.js";
import { AWAY, DOWN, partyColour } from "./shapes.js";

/** @type {Record<string, string | undefined>} */
const CARRIERS = { webtransport: "by WebTransport", websocket: "by WebSocket" };

/** @type {(scene: Scene, seat: number) => string} */
export const nameOf = (scene, seat) => scene.standings?.find((s) => s.seat === seat)?.name ?? "";

/** @type {(tag: string, properties: Partial<HTMLElement>, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties).append(...children);
  return node;
}

/** @type {(scene: Scene, seat: number, rules: Rules) => HTMLElement} */
function named(scene, seat, rules) {
  const node = element("bdi", { textContent: nameOf(scene, seat), className: seat === scene.me.seat ? "me" : "" });
  node.style.color = partyColour(seat, rules);
  return node;
}

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;

// showBanner says what is wrong with the connection, or else how the player stands.
/** @type {(trouble: string, scene?: Scene) => void} */
export function showBanner(trouble, scene) {
  const me = scene?.me;
  $("stage").classList.toggle("replay", !!scene?.replay);
  $("banner").classList.toggle("trouble", trouble !== "");
  if (trouble) setText("banner", trouble);
  else if (scene?.replay) setText("banner", `Kill-cam: how \u2068${nameOf(scene, scene.replay.killer)}\u2069 downed you`);
  else if (me?.state === DOWN) setText("banner", "You are down. Respawning…");
  else if (me?.shielded) setText("banner", "The ring is a shield: nothing can hurt you for a few seconds, or until you fire.");
  else setText("banner", "");
}

/** @type {(kill: Effect, scene: Scene, rules: Rules) => void} */
export function showKill({ seat, victim }, scene, rules) {
  const line = element("li", {}, named(scene, seat, rules), " downed ", named(scene, victim, rules));
  $("feed").append(line);
  if ($("feed").children.length > 3) $("feed").firstChild?.remove();
  setTimeout(() => line.remove(), 5000);
}

let slowPanelsDue = 0;

/** @type {(scene: Scene, rules: Rules) => void} */
export function showHud(scene, rules) {
  const { me } = scene;
  setText("health", me.health);
  setText("ammo", me.ammo || "…");
  $("health-bar").style.width = percent(me.health / rules.maxHealth);
  $("ammo-bar").style.width = percent(me.ammo ? me.ammo / rules.magazine : 1 - me.cooldown / rules.reloadTicks);

  if (performance.now() < slowPanelsDue) return;
  slowPanelsDue = performance.now() + 200;
  $("own").style.setProperty("--magazine", String(rules.magazine));
  setText("seat", `Seat ${me.seat + 1}`);
  showParty(scene, rules);
  showLeaders(scene, rules);
  setText("delay", `${scene.renderDelay} ms`);
  setText("corrections", scene.corrections);
}

// showReadings shows the server's figures, and dashes while there are no fresh ones.
/** @type {(frame: Frame, rate: number) => void} */
export function showReadings({ report, carrier, entities }, rate) {
  setText("carrier", CARRIERS[carrier] ?? "");
  setText("rate", report ? `${(rate / 1000).toFixed(1)} kbit/s` : "–");
  setText("round-trip", report ? `${report.roundTrip} ms` : "–");
  setText("lost", report ? percent(report.loss) : "–");
  setText("held", report ? `${entities} of ${report.entities.toLocaleString("en-GB")}` : "–");
  setText("waiting", report?.waiting ?? "–");
}

/** @type {(scene: Scene, rules: Rules) => void} */
function showParty(scene, rules) {
  const { me } = scene;
  /** @param {Member} member */
  const where = ({ seat, state, near, x, z }) => {
    if (seat === me.seat) return "you";
    if (state === DOWN) return "down";
    if (state === AWAY) return "away";
    return near ? "near" : `${Math.round(Math.hypot(x - me.x, z - me.z))} m`;
  };
  const rows = (scene.party ?? []).toSorted((a, b) => b.seat - a.seat).map((member) => {
    const health = element("div", {});
    Object.assign(health.style, { width: percent(member.health / rules.maxHealth), color: partyColour(me.seat, rules) });
    return element("li", {}, named(scene, member.seat, rules), element("span", {}, where(member)), element("div", { className: "bar" }, health));
  });
  $("party").replaceChildren(...rows);
}

/** @type {(scene: Scene, rules: Rules) => void} */
function showLeaders(scene, rules) {
  const rows = (scene.standings ?? [])
    .toSorted((a, b) => b.score - a.score || Number(a.bot) - Number(b.bot) || a.seat - b.seat)
    .filter(({ seat }, place) => place < 5 || seat === scene.me.seat)
    .map(({ seat, score }) => element("li", {}, named(scene, seat, rules), element("span", {}, String(score))));
  $("leaders").replaceChildren(...rows);
}
