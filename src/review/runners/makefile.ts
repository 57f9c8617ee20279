export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

/**
 * The recipe lines that `make target` runs, with plain variables filled in, or `undefined` with no
 * such target. Prerequisites that build files are left out: they belong to the code, not its tests.
 */
export function recipeOf(makefile: string, target: string): string[] | undefined {
  const text = makefile.replace(/\r/g, '').replace(/\\\n\s*/g, ' ');
  const variables = new Map([['MAKE', 'make']]);
  for (const [, name = '', value = ''] of text.matchAll(/^(?:export +)?(\w+) *[:?]*= *(.*)$/gm)) {
    variables.set(name, value);
  }
  const fill = (line: string): string =>
    line.replace(/\$[({](\w+)[)}]/g, (use, name: string) => variables.get(name) ?? use);

  const phony = [...text.matchAll(/^\.PHONY *:(.*)$/gm)].flatMap(([, names = '']) => split(names));
  const rules = [...text.matchAll(/^([^\s:=#][^:=\n]*):(?!=)(.*)((?:\n(?:\t.*|#.*|$))*)/gm)];
  const seen = new Set<string>();
  const linesOf = (name: string): string[] | undefined => {
    const own = rules.filter(([, names = '']) => split(names).includes(name));
    if (own.length === 0 || seen.has(name)) return undefined;
    seen.add(name);
    return own.flatMap(([, , head = '', body = '']) => {
      const [needs = '', ...inline] = head.replace(/#.*/, '').split(';');
      const tasks = split(needs).filter(
        (need) => phony.includes(need) || /^(test|check)[\w-]*$/.test(need),
      );
      const lines = [inline.join(';'), ...body.split('\n')].filter((line) =>
        /^\s*[^\s#]/.test(line),
      );
      return [
        ...tasks.flatMap((task) => linesOf(task) ?? []),
        ...lines.map((line) => fill(fill(line.trim())).replaceAll('$$', '$')),
      ];
    });
  };
  return linesOf(target);
}

function split(names: string): string[] {
  return names.trim().split(/\s+/);
}
