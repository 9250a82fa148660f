const plainName = /^(?:[-a-zA-Z$._][-a-zA-Z$._0-9]*|\d+)$/;
const backslash = 0x5c;
const encoder = new TextEncoder();
const strictDecoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Bytes that are not UTF-8 are held as lone surrogates from here up, so that they survive printing. */
const rawByteBase = 0xdc00;

export function escapeBytes(bytes: Iterable<number>): string {
  let text = '';
  for (const byte of bytes) {
    const printable = byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== backslash;
    text += printable ? String.fromCharCode(byte) : `\\${byte.toString(16).toUpperCase().padStart(2, '0')}`;
  }
  return text;
}

function bytesOf(text: string): Uint8Array {
  const bytes = new Uint8Array(3 * text.length);
  let length = 0;
  for (const character of text) {
    const code = character.charCodeAt(0);
    if (code < 0x80 || (code >= rawByteBase && code < rawByteBase + 256)) bytes[length++] = code & 0xff;
    else length += encoder.encodeInto(character, bytes.subarray(length)).written;
  }
  return bytes.subarray(0, length);
}

const hexDigitValues = Array.from({ length: 256 }, (_, code) => Number.parseInt(String.fromCharCode(code), 16));

/** The bytes that the inside of an LLVM string stands for. */
export function unescapeBytes(text: string): Uint8Array {
  const bytes = bytesOf(text);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    let byte = bytes[at];
    if (byte === backslash) {
      const escaped = 16 * hexDigitValues[bytes[at + 1]] + hexDigitValues[bytes[at + 2]];
      if (!Number.isNaN(escaped)) {
        byte = escaped;
        at += 2;
      } else if (bytes[at + 1] === backslash) at++;
    }
    bytes[length++] = byte;
  }
  return bytes.slice(0, length);
}

/** The name that the inside of a quoted name stands for. */
export function unescapeName(text: string): string {
  if (!text.includes('\\')) return text;
  const bytes = unescapeBytes(text);
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : rawByteBase + byte)).join('');
  }
}

/** A name as it follows `%` or `@`: quoted if it must be. */
export function spellName(name: string): string {
  return plainName.test(name) ? name : `"${escapeBytes(bytesOf(name))}"`;
}

/** Whether this is one of LLVM's unnamed, numbered values. */
export function isNumbered(name: string): boolean {
  const first = name.charCodeAt(0);
  return first >= 0x30 && first <= 0x39 && /^\d+$/.test(name);
}
