// What a packet says about the cases that the tester ran on the base and on the change.
import type { Behaviour, Difference } from '../../ledger/behaviour';
import { groupBy } from '../../support/lists';
import { mask } from '../../support/secrets';
import { clipMiddle, fenced, oneLine, plural } from '../../support/text';
import { aroundDifference } from '../tester/cases';
import { caseWithInput, linesThatDiffer } from '../tester/script';
import { belongsTo, type Part } from './split';

const [SHORTEST_RESULT, LONGEST_RESULT] = [40, 400];

/**
 * A difference goes to the part of the diff that has its cause, or else to the first. Results are
 * cut shorter as they grow in number, since a difference that is not shown cannot be answered.
 */
export function formatBehaviour(
  behaviour: Behaviour | undefined,
  part: Part,
  bytes: number,
): { text: string; differences: Difference[] } {
  if (!behaviour) return { text: '', differences: [] };
  const { isFirst } = part;
  const own = behaviour.differences.filter(({ path }) => belongsTo(part, path));
  const examples = isFirst ? behaviour.examples : [];
  const share = Math.floor(bytes / (own.length + examples.length) / 4);
  const limit = Math.max(SHORTEST_RESULT, Math.min(LONGEST_RESULT, share));

  let free = bytes;
  const fits = (line: string): boolean => (free -= Buffer.byteLength(line) + 1) >= 0;
  const lines: string[] = [];
  const differences: Difference[] = [];
  for (const [claim, group] of groupBy(own, (each) => each.claim)) {
    const heading = claim
      ? `The tester's reading: ${oneLine(claim, 400)}`
      : 'The tester left these unexplained:';
    if (fits(heading)) lines.push(heading);
    for (const difference of group) {
      const [base, change] = aroundDifference(difference.base, difference.change, limit);
      const line = `- ${difference.id} ${oneLine(caseWithInput(difference, behaviour.scripts), 2 * limit)}\n  base: ${base}\n  change: ${change}`;
      if (!fits(line)) continue;
      lines.push(line);
      differences.push(difference);
    }
  }
  for (const index of new Set(differences.map(({ script }) => script))) {
    const script = behaviour.scripts[index];
    const adapted = script ? linesThatDiffer(script).join('\n') : '';
    const note = `The script was adapted from the base (-) to the change (+):\n${fenced(clipMiddle(mask(adapted), 800))}`;
    if (adapted && fits(note)) lines.push(note);
  }
  const alike = examples
    .map((each) => `- ${oneLine(each.case, 2 * limit)}: ${oneLine(each.result, limit)}`)
    .filter(fits);
  if (alike.length > 0)
    lines.push(
      'These cases give the same result as before. Some may be examples from the requirements, and the tester made up the others after them. If the user asked for another result, that requirement is unmet:',
      ...alike,
    );

  const same = behaviour.compared - behaviour.differences.length;
  const count = `A tester ran the same cases on the base and on the change. ${plural(same, 'case')} gave the same result, and ${behaviour.differences.length} did not.`;
  const all = isFirst ? [count, ...lines] : lines;
  return { text: all.length > 0 ? `# Behaviour\n\n${all.join('\n')}` : '', differences };
}
