// What the scripts of one review have shown so far.
import type { Behaviour, Difference, Script } from '../../ledger/behaviour';
import type { FunctionPlace } from '../../ledger/functions';
import type { FileCoverage } from '../../ledger/review';
import { hasLine } from '../../support/lines';
import { mask } from '../../support/secrets';
import type { WatchedFile } from '../coverage/changed-code';
import { mergeRecordings, type Recording } from '../coverage/recording';
import { aroundDifference, namesSomethingMissing, type Results } from './cases';
import type { Compared } from './compare';

export interface Claim {
  /** A `*` at its end stands for the rest of any name. */
  case: string;
  claim?: string;
  path?: string;
}

/** The tester starts the name of a requirement's own example with that requirement's id. */
export function isExample(name: string): boolean {
  return /^R\d+\b/.test(name);
}

function covers({ case: written }: Claim, name: string): boolean {
  return written === name || (written.endsWith('*') && name.startsWith(written.slice(0, -1)));
}

const LONGEST_RESULT = 2000;
const MOST_EXAMPLES = 20;

export class Tally {
  private readonly scripts: Script[] = [];
  /** Names with their results, since a later script may use a name for another case. */
  private readonly same = new Set<string>();
  private readonly examples: Results = new Map();
  private found: Omit<Difference, 'id'>[] = [];
  private readonly recordings: Recording[] = [];

  constructor(
    private readonly watched: readonly WatchedFile[],
    private readonly functions: readonly FunctionPlace[],
  ) {}

  get scriptCount(): number {
    return this.scripts.length;
  }

  add(script: Script, { same, broken, differing, recordings }: Compared): void {
    // A case that called a renamed function by one name only is put right by a script for each side.
    if (script.baseContent !== undefined) {
      this.found = this.found.filter(
        ({ case: name, base, change }) =>
          ![base, change].some(namesSomethingMissing) || !(same.has(name) || differing.has(name)),
      );
    }
    for (const [name, result] of same) this.same.add(`${name}\n${result}`);
    for (const [name, result] of [...same, ...broken])
      if (isExample(name)) this.examples.set(name, result);
    for (const [name, results] of differing) {
      const [base, change] = aroundDifference(results.base, results.change, LONGEST_RESULT);
      const isKnown = this.found.some(
        (d) => d.case === name && d.base === base && d.change === change,
      );
      if (!isKnown) this.found.push({ case: name, base, change, script: this.scripts.length });
    }
    this.scripts.push(script);
    this.recordings.push(...recordings);
  }

  /** Whether these files are known to change no line that runs, as when only constants change. */
  hasNothingToReach(changed: readonly string[]): boolean {
    return changed.every((path) =>
      this.watched.some((file) => file.path === path && file.lines.length === 0),
    );
  }

  /** The changed lines that the scripts ran and missed, for the files that could be measured. */
  coverage(): FileCoverage[] {
    const recording = mergeRecordings(this.recordings);
    return this.watched.flatMap(({ path, language, lines }) => {
      const hits = recording[language]?.hits.filter((hit) => hit.path === path);
      if (!hits || lines.length === 0) return [];
      const ran = new Set(hits.flatMap((hit) => hit.lines));
      const all = lines.map(({ line }) => line);
      return { path, ran: all.filter((n) => ran.has(n)), missed: all.filter((n) => !ran.has(n)) };
    });
  }

  /** Every difference is kept, whether or not the tester has a claim about it. */
  behaviour(claims: readonly Claim[]): Behaviour {
    const differences = this.found.map((found, index): Difference => {
      const { claim, path } =
        claims.find((each) => each.case === found.case) ??
        claims.find((each) => covers(each, found.case)) ??
        {};
      const [name = '', base = '', change = ''] = [found.case, found.base, found.change].map(mask);
      return { ...found, id: `D${index + 1}`, case: name, base, change, claim, path };
    });
    const reached = this.coverage().map(({ path, ran, missed }) => ({ path, lines: ran, missed }));
    const ran = this.functions.filter((place) =>
      reached.some(
        ({ path, lines }) => path === place.path && lines.some((n) => hasLine(place, n)),
      ),
    );
    const suspects = new Set(differences.flatMap((each) => suspectsOf(each, ran)));
    return {
      compared: this.same.size + differences.length,
      differences,
      examples: [...this.examples].slice(0, MOST_EXAMPLES).map(([name, result]) => ({
        case: mask(name),
        result: mask(result).slice(0, LONGEST_RESULT),
      })),
      reached,
      functions: ran.map((each) => ({
        path: each.path,
        name: each.name,
        differs: suspects.has(each),
      })),
      scripts: this.scripts,
    };
  }
}

/** Lines are not recorded case by case. Where nothing names the cause, no function is cleared. */
function suspectsOf(
  { case: name, claim = '', path }: Difference,
  functions: readonly FunctionPlace[],
): readonly FunctionPlace[] {
  const words = new Set(`${name} ${claim}`.match(/[\p{L}\d_$]+/gu));
  const named = functions.filter((each) => words.has(each.name.split('.').at(-1) ?? ''));
  const inFile = functions.filter((each) => each.path === path);
  return [named, inFile].find(({ length }) => length > 0) ?? functions;
}
