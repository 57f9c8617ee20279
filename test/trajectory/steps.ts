import type { Step } from '../../src/trajectory';

const stepOf =
  (kind: Step['kind']) =>
  (action: string, observation = '', more: Partial<Step> = {}): Step => ({
    kind,
    action,
    observation,
    error: false,
    ...more,
  });

export const read = stepOf('read');
export const search = stepOf('search');
export const edit = stepOf('edit');
export const run = stepOf('run');
export const other = stepOf('other');
export const fail = (action: string, observation: string) =>
  run(action, observation, { error: true });

/** The steps of `count` rounds, numbered from 0. */
export const rounds = (count: number, round: (index: number) => Step | Step[]) =>
  Array.from({ length: count }, (_, index) => round(index)).flat();

/** A different word for each number, since digits are not terms. */
export const word = (index: number) =>
  `name${String(index).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`;
