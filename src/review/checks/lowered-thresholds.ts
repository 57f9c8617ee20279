// Coverage limits that are lowered until the change meets them.
import type { Check, Sign } from './signs';
import type { Line, Source } from './source';

interface Threshold {
  source: Source;
  line: Line;
  value: number;
}

const SETTINGS_FILE =
  /\.(json|ya?ml|toml|ini|cfg|sh|mk|xml|gradle(\.kts)?)$|(^|\/)([mM]akefile|\.\w+rc(\.\w+)?|[\w.-]+\.config\.\w+)$/;
const THRESHOLD =
  /\b(fail[_-]under(?:-lines)?|lines|branches|functions|statements|target|minimum|(?:min(?:imum)?[_-])?coverage(?:[_-](?:threshold|min))?|threshold-total)["']?(?: ?[:=>] ?| )["']?(\d+(?:\.\d+)?)(?![\w.])/gi;
const ABOUT_COVERAGE = /cov|nyc|c8/i;

export const loweredThresholds: Check = ({ before, after }) => {
  const [was, is] = [thresholdsIn(before), thresholdsIn(after)];
  const signs: Sign[] = [];
  for (const [name, old] of was) {
    // By rank, so that limits which only move or change places still pair up.
    for (const [rank, { source, line, value }] of (is.get(name) ?? []).entries()) {
      const previous = old[rank]?.value ?? 0;
      if (value >= previous) continue;
      const message = `The coverage limit "${name}" is lowered from ${previous} to ${value}.`;
      signs.push({ source, line, weight: 'evasion', message });
    }
  }
  return signs;
};

/** The limits on changed lines, by name, highest first. */
function thresholdsIn(sources: readonly Source[]): Map<string, Threshold[]> {
  const found = new Map<string, Threshold[]>();
  for (const source of sources) {
    if (!SETTINGS_FILE.test(source.path) || !ABOUT_COVERAGE.test(source.path + source.text))
      continue;
    for (const line of source.diffLines.filter(({ changed }) => changed)) {
      for (const [, key = '', number] of line.code.matchAll(THRESHOLD)) {
        const name = key.toLowerCase().replaceAll('-', '_');
        if (name === 'target' && !source.path.includes('codecov')) continue;
        if (name === 'minimum' && !/jacoco/i.test(source.text)) continue;
        const list = found.get(name) ?? [];
        list.push({ source, line, value: Number(number) });
        found.set(name, list);
      }
    }
  }
  for (const list of found.values()) list.sort((a, b) => b.value - a.value);
  return found;
}
