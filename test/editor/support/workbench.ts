// The editor as a user meets it: by what is on the screen.
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { projectRoot } from './installed';

export function workbench(page: Page) {
  const view = page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  const quickInput = page.locator('.quick-input-widget');
  const editors = page.locator('.part.editor');

  const self = {
    page,
    view,
    editors,
    composer: view.locator('textarea'),
    verdict: view.getByRole('region', { name: 'Verdict' }),
    status: page.locator('[id="unprimed.unprimed.unprimed.status"]'),
    button: (name: string) => view.getByRole('button', { name, exact: true }),
    node: (name: RegExp) => page.getByRole('treeitem', { name }).first(),
    tab: (name: RegExp) => editors.locator('.tab.active', { hasText: name }),
    code: (text: string) => editors.locator('.view-line', { hasText: text }).first(),

    async showUnprimed() {
      await page.locator('.activitybar a[aria-label^="Unprimed"]').first().click();
    },
    async say(text: string) {
      await self.composer.fill(text);
      await self.composer.press('Enter');
    },
    async command(title: string) {
      await page.locator('.command-center-center').first().click();
      await quickInput.locator('input[type=text]').fill(`>${title}`);
      await self.pick(title);
    },
    async open(file: string) {
      await page.locator('.command-center-center').first().click();
      await quickInput.locator('input[type=text]').fill(file);
      await self.pick(file);
    },
    async pick(label: string) {
      await quickInput.getByRole('option').filter({ hasText: label }).first().click();
    },
    async answer(prompt: string, text: string) {
      await quickInput.getByText(prompt).first().waitFor();
      await page.keyboard.type(text);
      await page.keyboard.press('Enter');
    },
    async reload() {
      await Promise.all([page.waitForEvent('load'), self.command('Developer: Reload Window')]);
    },
    async resizeSideBar(width: number) {
      const { x, y, width: now } = (await page.locator('.part.sidebar').boundingBox())!;
      await page.mouse.move(x + now, y + 200);
      await page.mouse.down();
      await page.mouse.move(x + width, y + 200, { steps: 4 });
      await page.mouse.up();
    },
    async screenshot(name: string) {
      await page.mouse.move(1200, 5);
      // Only for the picture: hovers fade and the tree catches up.
      await page.waitForTimeout(500);
      await page.screenshot({ path: join(projectRoot, 'test-results', `${name}.png`) });
    },
  };
  return self;
}

export type Workbench = ReturnType<typeof workbench>;
