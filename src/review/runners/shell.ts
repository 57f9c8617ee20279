// Enough of the shell's grammar to see which programs a command starts. Nothing here runs one.

const TOKEN =
  /#[^\n]*|\d*[<>]+&?\s*[^\s;&|()]+|[;&|()\n]|(?:\$\([^)]*\)|"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()<>])+/g;
const KEYWORD = /^(if|then|else|elif|do|while|!|\{|exec|time)$/;

/** The words of each simple command, with their quotes. Comments and redirections are dropped. */
export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [];
  let words: string[] = [];
  for (const [token] of `${script.replace(/\\\r?\n/g, ' ')}\n`.matchAll(TOKEN)) {
    if (/^[;&|()\n]$/.test(token)) {
      if (words.length > 0) commands.push(words);
      words = [];
    } else if (!/^(#|\d*[<>])/.test(token) && (words.length > 0 || !KEYWORD.test(token))) {
      words.push(token);
    }
  }
  return commands;
}

/** Whether a script only runs one command after another, so that its words alone can replay it. */
export function isPlainChain(script: string): boolean {
  const bare = script.replace(/^\s*#.*|'[^']*'|"[^"$`]*"|&&/gm, '');
  return !/[|&;<>$`(){}]|^\s*(if|for|while|case)\b/m.test(bare);
}

export function unquote(word: string): string {
  return word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/g, '$1$2');
}

/** `./node_modules/.bin/jest.cmd` is `jest`. */
export function programName(word: string): string {
  return unquote(word).replace(/^.*[/\\]|\.(cmd|bat|exe|[cm]?js)$/g, '');
}

/** Programs that only start the rest of their command line. */
const LAUNCHER = new RegExp(
  `^(?:${[
    String.raw`\w+=\S*`,
    String.raw`(?:env|cross-env|npx|bunx|c8|nyc|xvfb-run)(?: -\S+)*`,
    String.raw`timeout \S+`,
    String.raw`(?:npm|pnpm|yarn) exec(?: -\S*)*`,
    String.raw`(?:pnpm|yarn)(?= (?:jest|vitest|mocha) )`,
    String.raw`node(?: -\S+)*(?= (?:jest|vitest|_?mocha) )`,
    String.raw`(?:uv|poetry|pipenv|pdm|hatch) run(?: -\S+)*`,
    String.raw`(?:python[\d.]*|py|coverage run)(?: -\S+)*? -m`,
  ].join('|')}) `,
);

/** The index of the word that names the program, past variables and launchers such as `npx`. */
export function programIndex(words: readonly string[]): number {
  const plain = words.map((word) => {
    if (/^(\w+=|-)/.test(word)) return word.replace(/\s/g, '_');
    const isProgram = !/\.[cm]?js$/.test(word) || word.includes('node_modules');
    return isProgram ? programName(word).replace(/\s/g, '_') : 'file';
  });
  let index = 0;
  for (;;) {
    const launcher = LAUNCHER.exec(`${plain.slice(index).join(' ')} `);
    if (!launcher) return index;
    index += launcher[0].split(' ').length - 1;
  }
}

/** Whether shell text sets a variable and drops the value that it inherits. */
export function overrides(text: string, variable: string): boolean {
  return new RegExp(String.raw`\b${variable}=(?!.*\$\{?${variable})`).test(text);
}
