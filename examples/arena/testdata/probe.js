// Runs in each test's page before the game does, and keeps what is too brief to poll for.

const probe = (globalThis.probe = { banners: [], shots: 0, ticks: 0, solids: null });

addEventListener("DOMContentLoaded", () => {
  const banner = document.getElementById("banner");
  new MutationObserver(() => probe.banners.push(banner.textContent)).observe(banner, { childList: true });
});

let last;
(function watch() {
  requestAnimationFrame(watch);
  const scene = globalThis.arena?.scene;
  if (!scene?.me || scene === last) return;
  if (scene.stepped) probe.ticks++;
  if (probe.solids) countSolids(scene);
  probe.shots += (scene.effects ?? []).filter(({ kind, seat }) => kind === "shot" && seat === scene.me.seat).length;
  last = scene;
})();

// Counts the rocks and trees within 20 m, and those of them that are not drawn.
function countSolids({ me, sprites, truth }) {
  const [ROCK, TREE] = [3, 4];
  const drawn = new Set(sprites?.map(String));
  for (const sprite of truth?.sprites ?? []) {
    const [look, x, z] = sprite;
    if ((look !== ROCK && look !== TREE) || Math.hypot(x / 100 - me.x, z / 100 - me.z) > 20) continue;
    probe.solids.near++;
    if (!drawn.has(String(sprite))) probe.solids.missing++;
  }
}

// Lists what cannot be read, with the banner and the feed at their fullest.
probe.layoutFaults = async () => {
  const { showBanner, showKill } = await import("/hud.js");
  const { scene, painter } = globalThis.arena;
  showBanner("", { me: { shielded: true } });
  for (let i = 0; i < 3; i++) showKill({ seat: scene.me.seat, victim: scene.me.seat }, scene, painter.rules);

  const faults = [];
  const stage = document.getElementById("stage").getBoundingClientRect();
  const panels = [...document.getElementById("hud").children].filter((panel) => panel.checkVisibility());
  panels.forEach((panel, i) => {
    const a = panel.getBoundingClientRect();
    if (a.left < stage.left || a.right > stage.right || a.top < stage.top || a.bottom > stage.bottom) faults.push(`${panel.id} is cut off`);
    if (panel.scrollWidth > panel.clientWidth + 1) faults.push(`${panel.id} overflows`);
    for (const other of panels.slice(i + 1)) {
      const b = other.getBoundingClientRect();
      if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) faults.push(`${panel.id} covers ${other.id}`);
    }
  });
  const controls = document.body.classList.contains("touch") ? ["walk", "aim", "reload"] : ["keys"];
  for (const id of ["left", "right", "map", "own", "banner", ...controls]) {
    if (!panels.some((panel) => panel.id === id)) faults.push(`${id} is hidden`);
  }
  for (const box of [document.documentElement, document.getElementById("instruments")]) {
    if (box.scrollWidth > box.clientWidth) faults.push(`${box.tagName} scrolls sideways`);
  }
  return faults;
};
