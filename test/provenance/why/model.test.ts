// `why` against a plain model: a list of lines, each of which carries its author.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { align } from '../../../src/provenance/why/align';
import { edited, NO_FILE } from '../../../src/provenance/why/version';
import { createRepo } from '../../support/repo';
import { reasonsOf, startTask, text } from './support';

const SEED = 20_261_225;
const splice = fc.record({
  at: fc.nat(30),
  remove: fc.nat(2),
  add: fc.nat(3),
  /** Also types the text of a line that is already there. */
  twin: fc.option(fc.nat(30), { freq: 2, nil: undefined }),
});
const action = fc.oneof(
  { weight: 4, arbitrary: fc.record({ kind: fc.constant('agent'), splice }) },
  { weight: 4, arbitrary: fc.record({ kind: fc.constant('person'), splice }) },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constantFrom('commit', 'task', 'agent renames', 'person renames', 'roll back'),
    }),
  },
);

class Model {
  made = 0;
  twins = new Map();
  lines = Array.from({ length: 16 }, () => this.fresh('other'));

  fresh(author) {
    return { text: `line ${this.made++}`, author };
  }

  /** Returns the new lines. No record can see a line retyped in its own place, so none is. */
  edit({ at, remove, add, twin }, author) {
    const start = at % (this.lines.length + 1);
    const added = Array.from({ length: add }, () => this.fresh(author));
    this.lines.splice(start, twin === undefined ? remove : 0);
    const original = twin !== undefined && this.lines[twin % this.lines.length];
    if (original) {
      added.push({ text: original.text, author });
      this.twins.set(original.text, [
        ...(this.twins.get(original.text) ?? [original]),
        added.at(-1),
      ]);
    }
    this.lines.splice(start, 0, ...added);
    return added;
  }

  get text() {
    return text(...this.lines.map((line) => line.text));
  }

  /** A line that had a twin may be unknown, or if an agent wrote both, have the twin's step. */
  check(found) {
    const isAgent = (author) => author !== 'other';
    const expected = this.lines.map(({ text, author }, at) => {
      const twins = this.twins.get(text)?.map((twin) => twin.author);
      const allowed = twins ? ['unknown', ...(isAgent(author) ? twins.filter(isAgent) : [])] : [];
      return allowed.includes(found[at]) ? found[at] : author;
    });
    expect(found).toEqual(expected);
  }
}

test('with real git, over tasks, commits, renames, roll-backs and an unsaved buffer', async () => {
  const story = fc.array(action, { minLength: 8, maxLength: 12 });
  const property = fc.asyncProperty(story, splice, async (actions, unsaved) => {
    const model = new Model();
    let path = 'first.js';
    const repo = createRepo({ [path]: model.text });
    const save = () => repo.write({ [path]: model.text });
    const rename = () => {
      repo.write({ [path]: null });
      path = `name ${model.made++}.js`;
      save();
    };
    let task = await startTask(repo);
    let unseen = false;
    for (const { kind, splice } of actions) {
      // A person's second edit could undo their first, unseen, so something records between them.
      if (kind === 'commit' || (kind === 'person' && unseen)) repo.commit();
      if (kind === 'task') task = await startTask(repo);
      if (kind === 'person') {
        model.edit(splice, 'other');
        save();
      }
      if (kind === 'person renames') rename();
      if (kind === 'agent renames') await task.step(rename);
      if (kind === 'agent') {
        const added = model.edit(splice, undefined);
        const entry = await task.step(save);
        for (const line of added) line.author = `${task.id} ${entry}`;
      }
      if (kind === 'roll back') {
        const entry = await task.step(() => {});
        await task.step(() => repo.write({ [path]: text('all new') }));
        await task.rollBack(entry);
      }
      unseen = kind === 'person' || (kind === 'person renames' && unseen);
    }
    model.edit(unsaved, 'other');
    const reasons = await reasonsOf(repo, path, model.text);
    model.check(
      reasons.map((r) => (r.author === 'agent' ? `${r.task} ${r.step.entry}` : r.author)),
    );
  });
  await fc.assert(property, {
    seed: SEED,
    endOnFailure: true,
    numRuns: Number(process.env.UNPRIMED_TEST_RUNS ?? 3),
  });
});

test('in memory, over many more edits', () => {
  const edits = fc.array(fc.tuple(fc.boolean(), splice), { maxLength: 20, size: 'max' });
  const property = fc.property(edits, (steps) => {
    const model = new Model();
    let version = edited(NO_FILE, model.text, 'other');
    for (const [index, [byAgent, splice]] of steps.entries()) {
      const author = byAgent ? { step: index } : 'other';
      model.edit(splice, author);
      version = edited(version, model.text, author);
    }
    model.check(version.authors);
  });
  fc.assert(property, { seed: SEED, numRuns: 300 });
});

test('two lines are matched exactly when every shortest diff matches them', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { maxLength: 6 });
  const matchings = (old, next, i = 0, j = 0) =>
    old.slice(i).flatMap((line, di) =>
      next.slice(j).flatMap((other, dj) => {
        if (line !== other) return [];
        const rests = [[], ...matchings(old, next, i + di + 1, j + dj + 1)];
        return rests.map((rest) => [`${i + di}-${j + dj}`, ...rest]);
      }),
    );
  const property = fc.property(lines, lines, (old, next) => {
    const [first, ...all] = [[], ...matchings(old, next)].sort((a, b) => b.length - a.length);
    const rivals = all.filter(({ length }) => length === first.length);
    expect([...align(old, next)].flatMap((i, j) => (i < 0 ? [] : `${i}-${j}`))).toEqual(
      first.filter((pair) => rivals.every((rival) => rival.includes(pair))),
    );
  });
  fc.assert(property, { seed: SEED, numRuns: 1000 });
});
