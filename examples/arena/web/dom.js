// Finds the page's elements, and fails at once if the markup and the code disagree.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`#${id} is not an ${type.name}`);
  return element;
}

/** @param {string} id */
export const $ = (id) => find(id, HTMLElement);
/** @param {string} id */
export const input = (id) => find(id, HTMLInputElement);
/** @param {string} id */
export const canvas = (id) => find(id, HTMLCanvasElement);

/**
 * @param {string} id
 * @param {string | number} text
 */
export function setText(id, text) {
  const element = $(id);
  if (element.textContent !== String(text)) element.textContent = String(text);
}
