// How time and memory grow at ten times the files, the steps and the diff.
import { measure as reviewDiff } from '../eval/large-diff.js';
import { edits, mixed, ours, session } from './session.js';

export async function growthRows() {
  return [...(await files()), ...(await steps()), ...(await diff())];
}

/** Each of `figures` is a row's words, how to read its figure off a run, and any target. */
function grown(what, [small, large], figures) {
  return figures.map(([measure, of, most]) => ({
    measure: `${what}: ${measure}`,
    ours: of(large),
    beside: of(small),
    name: 'at a tenth',
    most,
  }));
}

async function files() {
  const agent = ours('--sandbox', 'off');
  const run = async (count) => ({
    ...(await session(agent, mixed(agent, 20), count)),
    edit: (await session(agent, edits(agent), count)).step,
  });
  return grown(
    '25,000 files',
    [await run(2500), await run(25_000)],
    [
      ['start, ms', ({ start }) => start],
      ['a read or a command, ms', ({ step }) => step],
      ['an edit, ms', ({ edit }) => edit],
      ['peak memory, MB', ({ peakMb }) => peakMb],
    ],
  );
}

async function steps() {
  // With a flush every 100 steps, the last 80 of either run have contexts of the same length.
  const agent = ours('--sandbox', 'off', '--flush-every', '100');
  const run = async (count) => {
    const { perStep, peakMb } = await session(agent, mixed(agent, count), 500);
    return { late: perStep(count - 90, count - 10), peakMb };
  };
  return grown(
    '1,000 steps',
    [await run(100), await run(1000)],
    [
      ['one of the last, ms', ({ late }) => late, 1.2],
      ['peak memory, MB', ({ peakMb }) => peakMb],
    ],
  );
}

async function diff() {
  return grown(
    'A diff of 20,000 lines',
    [await reviewDiff(50), await reviewDiff(500)],
    [
      ['a review, ms', ({ seconds }) => seconds * 1000],
      ['peak memory, MB', ({ mb }) => mb],
    ],
  );
}
