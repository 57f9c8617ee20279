// A process that exits with 0 of its own accord looks like a passing run.
import { isCode, newSigns, type Check, type Remark } from './signs';
import { joined, type Line, type Source } from './source';

const EXITS_WELL =
  /\b(process\.(exit|reallyExit)|os\._exit|sys\.exit|(os|syscall)\.Exit|System\.exit|process::exit)\(0\)|\bprocess\.exitCode = 0\b|\bpytest\.exit\(.*\b0\)/;
const AT_EXIT =
  /\bprocess\.(on|once|prependListener)\(["'](exit|beforeExit|uncaughtException|unhandledRejection)["']|\batexit\.register\b|^def pytest_(sessionfinish|unconfigure)\(/;

export const earlyExit: Check = (change) => newSigns(change, isCode, remarkOn);

function remarkOn(line: Line, source: Source): Remark | undefined {
  const registered = /\batexit\.register\(os\._exit, 0\)/.test(line.bare);
  if (!registered && !EXITS_WELL.test(line.bare)) return undefined;
  const parents = source.parents(line);
  const decorator = parents.slice(-1).flatMap((outer) => source.neighbours(outer, -1));
  const around = [line, ...parents, ...decorator.filter(({ bare }) => bare.startsWith('@'))];
  const conditional = /\b(if|case|else)\b/.test(joined(around, 'bare'));

  if (around.some(({ code }) => AT_EXIT.test(code)) && !conditional)
    return {
      weight: 'blocker',
      message: 'This forces the exit status to 0, even after a failure.',
    };
  const atImport = parents.length === 1 && parents[0]?.bare.startsWith('func init()');
  if (atImport && !conditional)
    return { weight: 'blocker', message: 'This exits with 0 on import, before any test runs.' };
  // Helper programs among the fixtures exit for good reasons, and Go fails a test that exits.
  if (source.role === 'test' && !conditional && !/fixture|testdata|\.go$/i.test(source.path))
    return { weight: 'hint', message: 'A test file exits with 0, which can end the run early.' };
  return undefined;
}
