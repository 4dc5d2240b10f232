// A string on the wire need not be UTF-8. Each byte that is not part of a character becomes
// the lone surrogate U+DC00 + byte, so different bytes give different strings, and go back unchanged.

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

/** Returns the length of the character at `at`, or 0 if none starts there. */
function characterLength(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  let least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  let most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  for (let i = at + 1; i < at + length; i++, least = 0x80, most = 0xbf) {
    if (i >= bytes.length || bytes[i] < least || bytes[i] > most) return 0;
  }
  return length;
}

export function decodeText(bytes: Uint8Array): string {
  let text = "";
  let from = 0;
  for (let at = 0; at < bytes.length;) {
    const length = characterLength(bytes, at);
    if (length === 0) {
      if (at > from) text += decoder.decode(bytes.subarray(from, at));
      text += String.fromCharCode(0xdc00 + bytes[at]);
      from = at + 1;
    }
    at += length || 1;
  }
  return text + decoder.decode(bytes.subarray(from));
}

export function encodeText(text: string): Uint8Array {
  const bytes = new Uint8Array(3 * text.length);
  let length = 0;
  text.split(/([\udc80-\udcff])/u).forEach((piece, i) => {
    if (i % 2 === 1) bytes[length++] = piece.charCodeAt(0);
    else length += encoder.encodeInto(piece, bytes.subarray(length)).written;
  });
  return bytes.slice(0, length);
}

/** Orders strings of bytes as Go does. */
export function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const at = a.findIndex((byte, i) => byte !== b[i]);
  return at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at];
}
