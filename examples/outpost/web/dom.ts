export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/** Shows text, which is never read as markup. */
export function show(id: string, text: string): void {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/** Returns a list's item. The name is isolated, so that one written right to left cannot reorder what follows. */
export function namedItem(name: string, text: string): HTMLLIElement {
  const item = document.createElement("li");
  item.append(Object.assign(document.createElement("bdi"), { textContent: name }), " ", text);
  return item;
}
