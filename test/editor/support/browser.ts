// The browser that shows code-server, set up to spend little processor time on a window.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { PATIENCE } from './patience';
import type { Profile } from './profile';

/** Chromium caches by address, so the browser knows every server by this one. */
export const HOST = 'localhost';

/** A window closes before optimised code or a tidy heap has paid for itself. */
export const SHORT_LIVED = [
  '--no-maglev',
  '--no-turbofan',
  '--no-flush-bytecode',
  '--no-enable-lazy-source-positions',
  '--single-threaded-gc',
  '--min-semi-space-size=32',
  '--initial-old-space-size=512',
];

const DISABLED_FEATURES = [
  // With this, Chromium parses the workbench again although it has the compiled code.
  'BackgroundResourceFetch',
  // The list replaces Playwright's, of which these keep navigation steady and the browser offline.
  'AimEnabled',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
  'ThirdPartyStoragePartitioning',
];

/** These ignore the setting for reduced motion, and with no GPU each frame costs processor time. */
const STILL_SPINNERS = `
  const still = new CSSStyleSheet();
  still.replaceSync('.progress-bit, .codicon { animation: none !important }');
  document.adoptedStyleSheets.push(still);`;

/** The workbench takes each message as a blob, which travels to the browser's process and back. */
const MESSAGES_AS_BYTES = `
  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      this.binaryType = 'arraybuffer';
    }
  };
  window.FileReader = class extends FileReader {
    readAsArrayBuffer(data) {
      if (data instanceof ArrayBuffer) this.onload({ target: { result: data } });
      else super.readAsArrayBuffer(data);
    }
  };`;

/** Only the workbench's files and compiled code are kept in `caches`. Storage starts empty. */
export async function startBrowser(
  program: string,
  server: string,
  profile: Profile,
  caches: string,
) {
  for (const name of ['Cache', 'Code Cache']) {
    mkdirSync(join(caches, name), { recursive: true });
    symlinkSync(join(caches, name), join(profile.folder('browser/Default'), name));
  }
  const browser = await chromium.launchPersistentContext(profile.folder('browser'), {
    executablePath: program,
    args: [
      '--disable-gpu',
      '--disable-quic',
      `--host-resolver-rules=MAP ${HOST}:80 ${server}`,
      `--js-flags=${SHORT_LIVED.join(' ')}`,
      '--v8-cache-options=code',
      `--disable-features=${DISABLED_FEATURES.join()}`,
    ],
    viewport: { width: 1366, height: 768 },
    reducedMotion: 'reduce',
  });
  const [page] = browser.pages();
  page.setDefaultTimeout(PATIENCE);
  await page.addInitScript(`if (window === top) {${STILL_SPINNERS}${MESSAGES_AS_BYTES}}`);
  // Playwright has no public way to stop Chromium sending it a copy of all the page's traffic.
  const { delegate } = Reflect.get(page, '_connection').toImpl(page);
  await delegate._mainFrameSession._client.send('Network.disable');
  return { page, close: () => browser.close() };
}
