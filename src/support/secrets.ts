// Masks secrets in text. What this process has learned to be secret is so in every task.
import { randomBytes } from 'node:crypto';
import { UserError } from './errors';

/** Each matches the secret alone, so that the text around it stays as it is. */
const TOKENS = [
  /\bsk-(?=[\w-]*[\dA-Z])[\w-]{20,}/,
  /\b(?:gh[pousr]|hf|npm|gsk|[sr]k_live)_[A-Za-z\d]{20,}/,
  /\b(?:github_pat_|glpat-|xox[abeprs]-|xai-|pypi-AgE|AIza)[\w-]{20,}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\beyJ[\w-]{10,500}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
  /(?=[\w/+]{40})(?<=(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)["' :=]{1,5})[\w/+]{40}/,
];
const TOKEN = new RegExp(TOKENS.map(({ source }) => source).join('|'), 'g');
const URL_PASSWORD = /(:\/\/[\w.%-]{0,64}:)([\w.%~!*+=-]{8,128})(?=@[\w.-])/g;
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----)(.{0,16000}?)(?=-----END|$)/gs;
/** Code that only names a key's first line has no such run after it. */
const KEY_MATERIAL = /[A-Za-z\d+/]{40}/;
const MASK = /\[masked:[\da-f]{6}\]/g;

/** Random, because a hash would let a weak password be guessed. */
const masks = new Map<string, string>();
const values = new Map<string, string>();
/** Texts that give a secret away, each with the part of it to hide. The longest come first. */
let known: [text: string, value: string][] = [];

/** Masks `value` wherever it stands, or only within `text`, such as its line of a secret file. */
export function learnSecret(value: string, text = value): void {
  if (!value || known.some(([other]) => other === text)) return;
  known = [...known, [text, value] as [string, string]].sort(([a], [b]) => b.length - a.length);
}

/** A plain word such as `postgres` or `createdAt` may be a password, but masking it everywhere would hide the code. */
export function isDistinctive(value: string): boolean {
  return value.length >= 8 && (value.length >= 20 || !/^([a-z_-]+|\d+)$/i.test(value));
}

export function isSecretName(name: string): boolean {
  return /(KEY|SECRET|TOKEN|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|AUTH|DSN|SALT)(_BASE)?$|_PWD$/i.test(
    name,
  );
}

export function mask(text: string): string {
  if (text.length < 6) return text;
  let masked = text;
  for (const [needle, value] of known) {
    if (!masked.includes(needle)) continue;
    const at = needle.lastIndexOf(value);
    const hidden = needle.slice(0, at) + maskFor(value) + needle.slice(at + value.length);
    masked = masked.split(needle).join(hidden);
  }
  return masked
    .replace(PRIVATE_KEY, (whole, start: string, body: string) => {
      if (!KEY_MATERIAL.test(body)) return whole;
      // Line by line, so that line numbers and a diff's marks stay true.
      return start + body.replace(/(?<!\\)[A-Za-z\d/][A-Za-z\d+/=]{23,}/g, maskFor);
    })
    .replace(TOKEN, maskFor)
    .replace(URL_PASSWORD, (whole, start: string, password: string) =>
      isDistinctive(password) ? start + maskFor(password) : whole,
    );
}

/** For comparing texts from two processes, each of which has masks of its own. */
export function maskAlike(text: string): string {
  return mask(text).replace(MASK, '[masked]');
}

/** The same data with every string masked, except under the keys in `spared`. */
export function maskAll<Data>(data: Data, spared: ReadonlySet<string>): Data {
  if (typeof data === 'string') return mask(data) as Data;
  if (Array.isArray(data)) return data.map((item: unknown) => maskAll(item, spared)) as Data;
  if (typeof data !== 'object' || data === null) return data;
  const entries = Object.entries(data).map(([key, value]: [string, unknown]) => [
    key,
    spared.has(key) ? value : maskAll(value, spared),
  ]);
  return Object.fromEntries(entries) as Data;
}

/** Puts back the secrets that a file already holds, so that an edit around one leaves it intact. */
export function unmask(text: string, file: string): string {
  return text.replace(MASK, (found) => {
    const value = values.get(found);
    if (value !== undefined && file.includes(value)) return value;
    if (file.includes(found)) return found;
    throw new UserError(
      'bad-edit',
      `${found} stands for a secret that this file does not hold, or is from an earlier run. Read the file again. A secret cannot be copied to another file.`,
    );
  });
}

function maskFor(value: string): string {
  let placeholder = masks.get(value);
  if (!placeholder) {
    do placeholder = `[masked:${randomBytes(3).toString('hex')}]`;
    while (values.has(placeholder));
    masks.set(value, placeholder);
    values.set(placeholder, value);
  }
  return placeholder;
}
