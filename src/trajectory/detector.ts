import { oneLine } from '../support/text';
import type { Alarm, Step } from './step';

export class Detector {
  private readonly recent: Step[] = [];

  see(step: Step): Alarm | undefined {
    if (this.recent.push(step) > 20) this.recent.shift();
    const { length } = this.recent.filter(
      ({ action, observation }) => action === step.action && observation === step.observation,
    );
    if (length < 4) return undefined;
    return {
      rule: 'repeat',
      why: `${oneLine(step.action, 80)} gave the same result ${length} times.`,
    };
  }
}
