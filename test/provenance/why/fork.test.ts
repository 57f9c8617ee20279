import { expect, test } from 'vitest';
import { createRepo } from '../../support/repo';
import { execute } from '../../support/task';
import { reasonsOf, text } from './support';

test("an adopted branch's lines are its own steps', and what comes back with another is not", async () => {
  const repo = createRepo({ 'a.txt': text('mine', 'kept') });
  const { task } = await execute(repo, [
    ['edit', { path: 'a.txt', old: 'kept', new: 'kept\ntrunk' }],
  ]);
  const script = [
    ['run', { command: 'if [ $UNPRIMED_BRANCH = 2 ]; then tail -n 2 a.txt > b; mv b a.txt; fi' }],
    ['edit', { path: 'a.txt', old: 'trunk', new: 'trunk\nboth' }],
    ['run', { command: 'echo $UNPRIMED_BRANCH >> a.txt' }],
    ['finish', { status: 'blocked', summary: 'Over.' }],
  ];
  const model = {
    name: 'scripted',
    contextTokens: 32_000,
    async reply({ messages }) {
      const step = messages.filter(({ role }) => role === 'tool').length;
      const [name, args] = script[step] ?? ['record', { entries: [] }];
      return { text: '', calls: [{ id: `call-${step}`, name, arguments: JSON.stringify(args) }] };
    },
  };
  await task.fork({
    settings: {},
    overrides: { branches: 2, score: 'cat a*' },
    hints: { key: '', model: '' },
    models: { executor: model, reviewer: model },
    approve: async () => true,
    noModel: true,
  });
  const story = async () =>
    (await reasonsOf(repo, 'a.txt')).map(({ text, author, branch, step }) =>
      step ? `${text}: ${step.label.split(' ')[0]} in ${branch}` : `${text}: ${author}`,
    );

  const trunk = ['kept: other', 'trunk: Edit in null'];
  expect(await story()).toEqual([...trunk, 'both: Edit in 2', '2: echo in 2']);
  await task.adopt('1');
  expect(await story()).toEqual(['mine: other', ...trunk, 'both: Edit in 1', '1: echo in 1']);
  await task.adopt('trunk');
  expect(await story()).toEqual(['mine: other', ...trunk]);
});
