// The panels. Names come from other players, so they only ever go into textContent.

import { AWAY, DOWN, partyColour } from "./shapes.js";

export const $ = (id) => document.getElementById(id);

export const nameOf = (scene, seat) => scene.standings?.find((s) => s.seat === seat)?.name ?? "";

function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function named(scene, seat, rules) {
  const node = element("bdi", { textContent: nameOf(scene, seat), className: seat === scene.me.seat ? "me" : "" });
  node.style.color = partyColour(seat, rules);
  return node;
}

const percent = (share) => `${Math.round(100 * share)}%`;

export function showBanner(text) {
  setText($("banner"), text);
}

export function showKill({ seat, victim }, scene, rules) {
  const line = element("li", {}, named(scene, seat, rules), " downed ", named(scene, victim, rules));
  $("feed").append(line);
  if ($("feed").children.length > 3) $("feed").firstChild.remove();
  setTimeout(() => line.remove(), 5000);
}

let slowPanelsDue = 0;

export function showHud(scene, report, rules) {
  const { me } = scene;
  showBanner(me.state === DOWN ? "You are down. Respawning…" : "");
  setText($("health"), me.health);
  setText($("ammo"), me.ammo || "…");
  $("health-bar").style.width = percent(me.health / rules.maxHealth);
  $("ammo-bar").style.width = percent(me.ammo ? me.ammo / rules.magazine : 1 - me.cooldown / rules.reloadTicks);

  if (performance.now() < slowPanelsDue) return;
  slowPanelsDue = performance.now() + 200;
  $("own").style.setProperty("--magazine", rules.magazine);
  showParty(scene, rules);
  showLeaders(scene, rules);
  setText($("delay"), `${scene.renderDelay} ms`);
  setText($("corrections"), scene.corrections);
  if (!report) return;
  setText($("round-trip"), `${report.roundTrip} ms`);
  setText($("lost"), percent(report.loss));
  setText($("held"), `${scene.entities} of ${report.entities.toLocaleString("en-GB")}`);
  setText($("waiting"), report.waiting);
}

function showParty(scene, rules) {
  const { me } = scene;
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

function showLeaders(scene, rules) {
  const rows = (scene.standings ?? [])
    .toSorted((a, b) => b.score - a.score || a.bot - b.bot || a.seat - b.seat)
    .filter(({ seat }, place) => place < 5 || seat === scene.me.seat)
    .map(({ seat, score }) => element("li", {}, named(scene, seat, rules), element("span", {}, score)));
  $("leaders").replaceChildren(...rows);
}
