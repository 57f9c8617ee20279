export function plural(count: number, one: string, many = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** 12,345. `toLocaleString` would first spend 30 ms loading its tables. */
export function grouped(count: number): string {
  return String(count).replace(/(?<!\.\d*)\B(?=(\d{3})+\b)/g, ',');
}

/** The text on a single line, cut to `limit` characters. */
export function oneLine(text: string, limit = Infinity): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > limit ? `${wholeCharacters(line.slice(0, limit - 1))}…` : line;
}

/** Keeps the start and the end of a long text, and says how much is left out. */
export function clipMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit / 3);
  const gap = gapMark(text.length - limit);
  return wholeCharacters(text.slice(0, head)) + gap + wholeCharacters(text.slice(head - limit));
}

/** The line that stands for the middle of a text that was cut. */
export function gapMark(characters: number): string {
  return `\n[… ${plural(characters, 'character')} left out …]\n`;
}

/** At most `limit` characters of a line, with the one at `index` among them. */
export function clipAround(line: string, index: number, limit: number): string {
  const start = Math.max(0, Math.min(index - Math.floor(limit / 2), line.length - limit));
  return clipFrom(line, start, limit);
}

/** At most `limit` characters from `start`, with an ellipsis at each end that was cut. */
export function clipFrom(text: string, start: number, limit: number): string {
  const end = start + limit;
  return `${start > 0 ? '…' : ''}${wholeCharacters(text.slice(start, end))}${end < text.length ? '…' : ''}`;
}

/** As {@link clipMiddle}, with a limit in bytes, which track tokens in any script. */
export function clipToBytes(text: string, bytes: number): string {
  const size = Buffer.byteLength(text);
  return size <= bytes ? text : clipMiddle(text, Math.floor((text.length * bytes) / size));
}

/** The marks that {@link clipMiddle} left in a text. */
export function gapsIn(text: string): string[] {
  return text.match(/\[… [\d,]+ characters? left out …\]/g) ?? [];
}

/** Replaces half a surrogate pair, which model servers refuse and no file can hold. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\ufffd');
}

/** Drops half a surrogate pair at either end of a cut, which model servers refuse. */
export function wholeCharacters(cut: string): string {
  return cut.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], limit: number): string {
  const rest = items.length - limit;
  return items.slice(0, limit).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** A Markdown code block that the text cannot close early. */
export function fenced(text: string, language = ''): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}${text.endsWith('\n') ? '' : '\n'}${fence}`;
}

/** Errs high for code and for scripts beyond Latin, so that a window is not overrun. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export const BYTES_PER_TOKEN = 3.2;

/** Shows control characters and direction overrides instead of obeying them. */
export function inert(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
      return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    });
}

/** A pattern that matches exactly this text. */
export function literally(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

/** One word for a POSIX shell, whatever it holds. */
export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
