// Review cases from QuixBugs: a small Python program, written anew with or without its one defect.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from './options.js';

const FOLDERS = { defective: 'python_programs', clean: 'correct_python_programs' };

export function quixBugsCases(root) {
  const missing = Object.values(FOLDERS).find((folder) => !existsSync(join(root, folder)));
  if (missing)
    throw new Refusal(`${root} has no ${missing}. Give --quixbugs a clone of jkoppel/QuixBugs.`);

  const paths = readdirSync(join(root, FOLDERS.defective)).filter((path) => path.endsWith('.py'));
  return paths.flatMap((path) => {
    if (path.endsWith('_test.py')) return [];
    const [defective, clean] = Object.values(FOLDERS).map((folder) =>
      readProgram(join(root, folder, path)),
    );
    if (defective.code === clean.code) return [];
    return {
      name: `QuixBugs ${path}`,
      source: 'QuixBugs',
      path,
      // In one line, it is one requirement.
      words: `Write ${path}. ${defective.docstring.replace(/\s+/g, ' ').trim()}`,
      defective: { after: defective.code },
      clean: { after: clean.code },
    };
  });
}

/** The two versions differ in docstrings, comments and blank lines too, which would tell them apart. */
function readProgram(file) {
  const [code, docstring = ''] = readFileSync(file, 'utf8').split(/^"""/m);
  const lines = code.split('\n').map((line) => line.replace(/(^|\s)#.*/, '').trimEnd());
  return { code: `${lines.filter(Boolean).join('\n')}\n`, docstring };
}
