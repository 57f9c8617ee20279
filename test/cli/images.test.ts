import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../support/model-server';
import { finishTwice, MATH, quickStory, reviewer, story, write } from '../support/story';

const pause = call('finish', { status: 'blocked', summary: 'Paused.' });
const list = call('list', { path: '.' });
const PNG = Buffer.from('89504e470d0a1a0aff00fe', 'hex');
const JPEG = Buffer.from('ffd8ffe0ff01', 'hex');
const PNG_URL = `data:image/png;base64,${PNG.toString('base64')}`;
const JPEG_URL = `data:image/jpeg;base64,${JPEG.toString('base64')}`;
const imagesIn = ({ raw }) => raw.match(/data:image[^"]*/g) ?? [];

test('images reach the executor by flag and by path, outlast a flush, and never reach the reviewer', async () => {
  const s = await quickStory({
    executor: [pause, list, pause, write('src/math.js', `${MATH}// Blue\n`), ...finishTwice],
    flush: [{ text: 'None.' }],
    reviewer: reviewer(),
  });
  writeFileSync(s.repo.path('.git/mock.png'), PNG);
  writeFileSync(s.repo.path('.git/my shot.jpg'), JPEG);
  await s.work('run', 'Match the mock', '--image', '.git/mock.png');
  await s.work('resume', '--say', `And '${s.repo.path('.git/my shot.jpg')}' too`);
  await s.work('flush');
  writeFileSync(s.repo.path('.git/mock.png'), 'changed');
  await s.work('resume', '--api', 'responses');

  const sent = s.server.requestsOf('executor').map(imagesIn);
  expect(sent).toEqual([[PNG_URL], ...Array(5).fill([PNG_URL, JPEG_URL])]);
  const [review] = s.server.requestsOf('reviewer');
  expect(review.text).toContain('Attached: mock.png');
  expect(imagesIn(review)).toEqual([]);
});

test.for([
  [400, 'content must be a string'],
  [413, 'Request entity too large'],
])(
  'a %i for images is followed by a request without them, and both sides are told',
  async ([status, message]) => {
    const refusal = { status, body: { error: { message } } };
    const steps = [list, pause];
    const s = await story({
      executor: (request) => (imagesIn(request).length > 0 ? refusal : steps.shift()),
    });
    writeFileSync(s.repo.path('.git/mock.png'), PNG);
    const { stderr } = await s.work('run', 'Match the mock', '--image', '.git/mock.png');

    const [, retried, next] = s.server.requests;
    expect(s.server.requests.map((request) => imagesIn(request).length)).toEqual([1, 0, 0]);
    expect(stderr).toMatch(new RegExp(`did not take your images.*${message}`));
    expect(retried.last).toContain('could not be sent to you');
    expect(next.messages[0]).toEqual(retried.messages[0]);
  },
);

test('a file that is no image, or too large, is refused before a task begins', async () => {
  const s = await story();
  writeFileSync(s.repo.path('.git/huge.png'), Buffer.concat([PNG], 6 * 2 ** 20));
  for (const [file, why] of [
    ['package.json', 'package.json is not a PNG'],
    ['.git/huge.png', 'huge.png is over 5 MB'],
  ]) {
    const { status, json } = await s.work('run', 'Look', '--image', file);
    expect([status, json.error.message]).toEqual([3, expect.stringContaining(why)]);
  }
  expect(s.repo.exists('.git/unprimed/tasks')).toBe(false);
});
