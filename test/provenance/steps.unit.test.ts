import { expect, test } from 'vitest';
import { stepOf } from '../../src/provenance/steps';

const events = [
  { seq: 1, type: 'task-created' },
  { seq: 2, type: 'noticed', text: 'npm test' },
];

test.each([
  ['E1', 'Rolled back to the start'],
  ['E2', 'Rolled back to the files after “npm test”'],
])('a roll-back to %s says where it went, and that nothing had to change', (to, label) => {
  const event = { seq: 3, type: 'rolled-back', to, change: { files: [] }, conflicts: [] };
  expect(stepOf(event, events)).toMatchObject({ label, detail: 'no file changed' });
});
