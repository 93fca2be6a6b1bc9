// Rewrites work on strings with one character for each byte, so that a file in any encoding comes through unchanged.

const CHUNK = 8192;

export function byteString(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += CHUNK) text += String.fromCharCode(...bytes.subarray(at, at + CHUNK));
  return text;
}

export function bytesOf(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** For people: the bytes read as UTF-8. */
export const readable = (text: string): string => new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytesOf(text));
