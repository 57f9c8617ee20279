import { isUtf8 } from 'node:buffer';

/** `latin1` stands for any legacy encoding: it maps every byte to a character and back. */
export type Encoding = 'utf8' | 'utf8-bom' | 'utf16le' | 'utf16be' | 'latin1';

export interface Decoded {
  /** Without a byte order mark, and with its line endings as they are. */
  text: string;
  encoding: Encoding;
}

/** Decodes so that {@link encode} gives back the same bytes. `undefined` for binary data. */
export function decode(bytes: Buffer): Decoded | undefined {
  const mark = bytes.toString('hex', 0, 3);
  if (bytes.length % 2 === 0 && mark.startsWith('fffe')) {
    return { text: bytes.toString('utf16le', 2), encoding: 'utf16le' };
  }
  if (bytes.length % 2 === 0 && mark.startsWith('feff')) {
    return { text: Buffer.from(bytes).swap16().toString('utf16le', 2), encoding: 'utf16be' };
  }
  if (bytes.includes(0)) return undefined;
  if (!isUtf8(bytes)) return { text: bytes.toString('latin1'), encoding: 'latin1' };
  if (mark === 'efbbbf') return { text: bytes.toString('utf8', 3), encoding: 'utf8-bom' };
  return { text: bytes.toString('utf8'), encoding: 'utf8' };
}

export function encode({ text, encoding }: Decoded): Buffer {
  if (encoding === 'utf8' || encoding === 'latin1') return Buffer.from(text, encoding);
  if (encoding === 'utf8-bom') return Buffer.from(`\ufeff${text}`);
  const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
  return encoding === 'utf16be' ? bytes.swap16() : bytes;
}

/** The words in a file that a person saved, whichever editor they used. */
export function decodeProse(bytes: Buffer): string | undefined {
  return decode(bytes)?.text.replace(/\r\n?/g, '\n');
}

/** What Windows puts at 0x80 to 0x9f, where Latin-1 has only control characters. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/**
 * As {@link decodeProse}, for words that are acted on and so must not be misread. `undefined` also
 * for a legacy encoding that is not Western, since nothing in the file says which it is.
 */
export function decodeWords(bytes: Buffer): string | undefined {
  const file = decode(bytes) ?? unmarkedUtf16(bytes);
  if (!file || file.text.includes('\0')) return undefined;
  const text = file.text.replace(/\r\n?/g, '\n');
  if (file.encoding !== 'latin1') return text;
  if (/[\x80-\x9f\xa1-\xff]{4}/.test(text)) return undefined;
  return text.replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
}

/** Without a byte order mark, only text that is mostly ASCII gives its order away. */
function unmarkedUtf16(bytes: Buffer): Decoded | undefined {
  return ['fffe', 'feff']
    .map((mark) => decode(Buffer.concat([Buffer.from(mark, 'hex'), bytes])))
    .find((file) => file && (file.text.match(/[\s -~]/g)?.length ?? 0) > file.text.length / 2);
}
