const plainName = /^(?:[-a-zA-Z$._][-a-zA-Z$._0-9]*|\d+)$/;
const encoder = new TextEncoder();
const strictDecoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Bytes that are not UTF-8 are held as lone surrogates from here up, so that they survive printing. */
export const rawByteBase = 0xdc00;

export function escapeBytes(bytes: Iterable<number>): string {
  let text = '';
  for (const byte of bytes) {
    const printable = byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== 0x5c;
    text += printable ? String.fromCharCode(byte) : `\\${byte.toString(16).toUpperCase().padStart(2, '0')}`;
  }
  return text;
}

function bytesOf(text: string): number[] {
  return [...text].flatMap((character) => {
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x80) return [code];
    return code >= rawByteBase && code < rawByteBase + 256 ? [code - rawByteBase] : [...encoder.encode(character)];
  });
}

/** The bytes that the inside of an LLVM string stands for. */
export function unescapeBytes(text: string): Uint8Array {
  const pieces = text.split(/(\\[0-9a-fA-F]{2}|\\\\)/);
  return Uint8Array.from(
    pieces.flatMap((piece, index) => {
      if (index % 2 === 0) return bytesOf(piece);
      return [piece === '\\\\' ? 0x5c : Number.parseInt(piece.slice(1), 16)];
    }),
  );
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
