// How long the review page takes to open a large change, from the repository to the first paint.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, CDPSession } from 'playwright-core';
import { livePage, Tasks, type Task } from '../../src/task';
import { median, range, repeat, sum, totalCpuSeconds } from './figures';
import { scriptedHost } from './scripted';
import { createRepo, writeFiles, type Files } from './support';
import { loadBundle, openWebview, postToPage } from './webview';

const FILES = 500;

/** Milliseconds of processor time, by what they were spent on. */
export async function measureReviewPage(browser: Browser): Promise<Record<string, number>> {
  const task = await reviewedTask();
  const rounds = await repeat(5, async () => {
    const start = totalCpuSeconds();
    const { page } = await livePage(task, { state: task.state(), stale: false, committed: false });
    return { host: 1000 * (totalCpuSeconds() - start), drawn: await draw(browser, page) };
  });
  const totals = rounds.map(({ host, drawn }) => host + drawn);
  return {
    'Host, with git: the diff and the page as data': median(rounds.map(({ host }) => host)),
    "Browser: from the page's script to the first paint": median(rounds.map(({ drawn }) => drawn)),
    'Both together': median(totals),
    'Both together, the slowest opening': Math.max(...totals),
  };
}

/** Over all the browser's processes, since it paints in another than the page's own. */
async function browserCpuMs(debug: CDPSession): Promise<number> {
  const { processInfo } = await debug.send('SystemInfo.getProcessInfo');
  return 1000 * sum(processInfo.map(({ cpuTime }) => cpuTime));
}

/** Chromium goes on setting up a new window for a while, at more cost than the page has. */
async function browserCpuMsOnceIdle(debug: CDPSession): Promise<number> {
  for (let tries = 0; tries < 60; tries++) {
    const before = await browserCpuMs(debug);
    await sleep(500);
    const now = await browserCpuMs(debug);
    if (now - before < 15) return now;
  }
  throw new Error('Chromium was still busy after 30 s with an empty page.');
}

/** Each file has 60 lines, of which three hold the factor. */
function sources(factor: number): Files {
  const text = (n: number): string =>
    range(60)
      .map((at) => `export const value${at} = ${n} * ${at % 20 === 10 ? factor : 1};\n`)
      .join('');
  return Object.fromEntries(range(FILES).map((n) => [`src/part${n}.js`, text(n)]));
}

async function reviewedTask(): Promise<Task> {
  const repo = createRepo(sources(1));
  writeFiles(repo, sources(2));
  const task = await (await Tasks.open(repo)).createReview();
  await task.review(scriptedHost({ test: 'node -e 0' }));
  return task;
}

async function draw(browser: Browser, data: unknown): Promise<number> {
  const page = await openWebview(browser, 1000, 700);
  const debug = await browser.newBrowserCDPSession();
  const start = await browserCpuMsOnceIdle(debug);
  await loadBundle(page, 'review');
  await postToPage(page, data);
  const ms = (await browserCpuMs(debug)) - start;
  assert.equal(await page.locator('.file').count(), FILES);
  await page.close();
  return ms;
}
