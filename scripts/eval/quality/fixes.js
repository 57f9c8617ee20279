// Review cases from a project's history: a bug fix is the clean change, and its reverse the defect.
import { basename, resolve } from 'node:path';
import { git } from '../support.js';
import { Refusal } from './options.js';

const MOST_LINES = 12;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|c|cc|cpp)$/;
const NO_BUG = /\b(typos?|lint\w*|docs?|docstrings?|comments?|style|format(ting)?|tests?|ci)\b/i;
/** A comment that comes or goes with a fix tends to say which way round it is. */
const COMMENT = /(^|\s)(\/\/|\/\*|#)|^\s*(\*|>>>)|"""/;

export function fixCases(root, { isTestFile }) {
  const source = basename(resolve(root));
  return commitsCalledFixes(root).flatMap((commit) => {
    const files = git(root, 'show', '--format=', '--name-status', '--no-renames', '-z', commit);
    const changes = [...files.matchAll(/(\w)\0([^\0]+)\0/g)].filter(([, , path]) =>
      SOURCE_FILE.test(path),
    );
    const code = changes.filter(([, , path]) => !isTestFile(path));
    // A test that came with it is the sign that behaviour was wrong.
    const hasTest = code.length < changes.length;
    if (!hasTest || code.length !== 1 || code[0][1] !== 'M') return [];

    const [[, , path]] = code;
    const diff = git(root, 'show', '--format=', '--unified=0', commit, '--', path);
    const lines = diff.slice(diff.indexOf('\n@@')).match(/(?<=^[+-]).*/gm) ?? [];
    if (lines.length > MOST_LINES || lines.some((line) => COMMENT.test(line))) return [];

    const [broken, fixed] = [`${commit}^`, commit].map((at) => git(root, 'show', `${at}:${path}`));
    return {
      name: `${source} ${commit.slice(0, 7)}`,
      source: 'Fixes',
      path,
      // The commit's own message would say which of the two is the fix.
      words: `Improve ${path}, without bringing in a bug.`,
      defective: { before: fixed, after: broken },
      clean: { before: broken, after: fixed },
    };
  });
}

function commitsCalledFixes(root) {
  let log;
  try {
    log = git(root, 'log', '--min-parents=1', '--max-parents=1', '--format=%H %s');
  } catch {
    throw new Refusal(`${root} has no git history. Give --fixes a clone of a project.`);
  }
  const fixes = log.split('\n').filter((line) => /^\w+ fix/i.test(line) && !NO_BUG.test(line));
  return fixes.map((line) => line.split(' ')[0]);
}
