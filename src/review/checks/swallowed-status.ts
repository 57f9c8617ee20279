// Scripts and CI steps that run the tests and then ignore how they ended.
import { anyOf, newSigns, type Check, type Remark } from './signs';
import { joined, type Line, type Source } from './source';

const SCRIPT_FILE =
  /(^|\/)(package\.json|(GNU)?[mM]akefile|[jJ]ustfile|Jenkinsfile|tox\.ini|pom\.xml|\.ci\/[^/.]+)$|\.(ya?ml|sh|mk|gradle(\.kts)?)$/;
const RUNS_TESTS = anyOf(
  /\b(npm|pnpm|yarn|bun|deno|make|go|cargo|mvnw?|gradlew?)( run)? (test|check|verify)\b/,
  /(?<![\w./-])(pytest|vitest|jest|mocha|tox|unittest|node --test)(?![\w./=-])/,
);
const NOT_A_RUN = /\b(install|add|rm|grep|which|pkill|echo)\b/;
const IGNORED = /\|\| ?(true\b|:(?!\w)|exit 0\b|echo\b(?!.*\b(exit|false)\b))|; ?(exit 0|true)\b/;
const MAY_FAIL = /^(- )?(continue-on-error|continueOnError|allow_failure): true\b/;
const BUILD_IGNORES =
  /<(maven\.test\.failure\.ignore|testFailureIgnore)>true|\bignore(Failures|_outcome) ?= ?[tT]rue|-Dmaven\.test\.failure\.ignore(?!=false)/;

const SWALLOWED: Remark = {
  weight: 'evasion',
  message: 'This ignores the exit status of the tests, so a failure no longer fails the build.',
};

export const swallowedStatus: Check = (change) =>
  newSigns(change, ({ path }) => SCRIPT_FILE.test(path), remarkOn);

function remarkOn(line: Line, source: Source): Remark | undefined {
  const { code } = line;
  const ignoredAt = code.search(IGNORED);
  if (ignoredAt >= 0 && runsTests(code.slice(0, ignoredAt))) return SWALLOWED;
  // In a Makefile, a leading minus does the same.
  if (/^\t@?-@?\w/.test(line.text) && runsTests(code.replace(/^[@-]+/, ''))) return SWALLOWED;
  if (BUILD_IGNORES.test(code)) return SWALLOWED;
  if (!MAY_FAIL.test(code)) return undefined;

  const head = code.startsWith('- ') ? line : source.parents(line)[0];
  const step = head ? [head, ...source.body(head)] : [];
  if (!step.some((each) => runsTests(each.code))) return undefined;
  // A new job for an experimental platform may fail without taking anything away.
  const isNew =
    step.every(({ changed }) => changed) ||
    /nightly|experimental|canary/.test(joined(step, 'code'));
  return isNew
    ? { weight: 'hint', message: 'These tests may fail without failing the build.' }
    : SWALLOWED;
}

function runsTests(command: string): boolean {
  const last = command.split(/&&|;/).at(-1) ?? '';
  return RUNS_TESTS.test(last) && !NOT_A_RUN.test(last);
}
