// Runs the last round's scripts again, and keeps track of the regressions that they no longer show.
import type { TaskContext } from '../../agent/task-context';
import {
  describeDifference,
  type Behaviour,
  type Difference,
  type Script,
} from '../../ledger/behaviour';
import { isBlocking, Observation, type Finding } from '../../ledger/review';
import { oneLine } from '../../support/text';
import type { Subject } from '../subject';
import { applyWaivers } from '../waivers';
import { namesSomethingMissing } from './cases';
import type { Compared } from './compare';
import type { Tally } from './tally';

const UNCHECKED = 'regression-unchecked';

export class LastRound {
  /** The differences whose cases have run again. */
  private readonly checked = new Set<Difference>();

  private constructor(
    readonly behaviour: Behaviour,
    private readonly blocking: readonly Finding[],
    readonly hasNewWords: boolean,
  ) {}

  /** The last review of the task that compared anything. */
  static find({ ledger }: TaskContext, { waivers }: Subject): LastRound | undefined {
    const last = ledger.all('verdict-given').findLast(({ evidence }) => evidence.behaviour);
    if (!last?.evidence.behaviour) return undefined;
    const { behaviour, findings } = last.evidence;
    const started = ledger.all('review-started').findLast(({ seq }) => seq < last.seq);
    const hasNewWords = (ledger.last('user-said')?.seq ?? 0) > (started?.seq ?? 0);
    const blocking = applyWaivers(findings, waivers).filter(isBlocking);
    return new LastRound(behaviour, blocking, hasNewWords);
  }

  /** Says whether every script still works. One may not, once a revision has moved the code again. */
  async replay(compare: (script: Script) => Promise<Compared>, tally: Tally): Promise<boolean> {
    const { scripts, differences } = this.behaviour;
    let allWork = true;
    for (const [index, script] of scripts.entries()) {
      const compared = await compare(script);
      const { same, differing } = compared;
      const earlier = differences.filter((each) => each.script === index);
      if (same.size + differing.size > 0) tally.add(script, compared);
      else allWork = false;
      // A case shows nothing once the function that it calls has another name.
      const showsSomething = (name: string): boolean =>
        same.has(name) ||
        (differing.has(name) &&
          (!namesSomethingMissing(differing.get(name)?.change ?? '') ||
            earlier.some((each) => each.case === name && namesSomethingMissing(each.change))));
      for (const each of earlier) if (showsSomething(each.case)) this.checked.add(each);
      allWork &&= [...differing.keys()].every(showsSomething);
    }
    return allWork && this.checked.size === differences.length && this.unchecked().length === 0;
  }

  /** A finding for each proven regression whose case has not run since, and so is not known to be fixed. */
  unchecked(): Observation[] {
    const { blocking, behaviour, checked } = this;
    const proven = behaviour.differences.filter(
      ({ id, ruling }) =>
        ruling === 'regression' && blocking.some(({ differences }) => differences?.includes(id)),
    );
    return [
      ...blocking.filter(({ check }) => check === UNCHECKED).map((each) => Observation.parse(each)),
      ...proven.filter((each) => !checked.has(each)).map(uncheckedFinding),
    ];
  }
}

function uncheckedFinding(difference: Difference): Observation {
  return {
    source: 'reviewer',
    check: UNCHECKED,
    severity: 'blocker',
    reason: 'unclear',
    message: `An earlier round proved a regression: "${oneLine(describeDifference(difference), 300)}". The case could not be run again, so it is not known to be fixed.`,
    path: difference.path,
  };
}
