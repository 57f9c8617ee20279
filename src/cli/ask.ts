import { readLines } from './footer';
import { log } from './output';

/** One line from the keyboard. Empty when the input ends. */
export function ask(question: string): Promise<string> {
  log([['warning', `? ${question}`]]);
  return new Promise((resolve) => {
    const answer = (line: string): void => {
      resolve(line.trim());
      stop();
    };
    const stop = readLines(answer, () => resolve(''));
  });
}
