// The command line of an installed hook. Which shell runs it is the agent's choice: on Windows that
// is PowerShell for some and Git's `sh` for others, even from one settings file.
import { UserError } from '../../../support/errors';
import { singleQuoted } from '../../../support/text';

const PLAIN = /^[\w+=:./-]+$/;

/** `program` is what starts Unprimed, such as the paths of Node and of the bundle. */
export function commandLine(
  program: readonly string[],
  args: readonly string[],
  platform = process.platform,
): string {
  if (platform !== 'win32') return [...program, ...args].map(quoteForSh).join(' ');
  const [first = '', ...rest] = program.map((path) => path.replaceAll('\\', '/'));
  // PowerShell takes a line that starts with a quote for a string, so the drive stays outside it.
  const drive = /^(?:\w:)?\/*/.exec(first)?.[0] ?? '';
  const start = drive + quoteForWindows(first.slice(drive.length));
  return [start, ...[...rest, ...args].map(quoteForWindows)].join(' ');
}

function quoteForSh(word: string): string {
  return PLAIN.test(word) ? word : singleQuoted(word);
}

/** Only the forms that PowerShell and `sh` read alike. PowerShell takes curly quotes for quotes. */
function quoteForWindows(word: string): string {
  if (PLAIN.test(word)) return word;
  if (!/[$`"“”„]|\\(\\|$)/.test(word)) return `"${word}"`;
  if (!/['‘’‚‛"]|\\$/.test(word)) return `'${word}'`;
  throw new UserError(
    'usage',
    `No quoting of ${word} works in every Windows shell. Put that value in your settings file, not in a flag.`,
  );
}
