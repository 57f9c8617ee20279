import axe from 'axe-core';
import type { FrameLocator } from 'playwright-core';

/** What axe finds serious or critical in a webview as it now stands, one line an element. */
export async function seriousViolations(webview: FrameLocator): Promise<string[]> {
  const frame = (await (await webview.locator('body').elementHandle())!.ownerFrame())!;
  // The debugger's evaluation is exempt from the page's security policy.
  if (!(await frame.evaluate("'axe' in window"))) await frame.evaluate(axe.source);
  // A webview is transparent, and axe cannot see the part of the workbench that lies behind it.
  await frame.evaluate(() => {
    const part = document.body.dataset.page === 'task' ? 'sideBar' : 'editor';
    document.documentElement.style.background = `var(--vscode-${part}-background, var(--vscode-editor-background))`;
  });
  const { violations } = await frame.evaluate<axe.AxeResults>(
    "axe.run({ resultTypes: ['violations'] })",
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, any }) => `${id}: ${html.slice(0, 120)} ${any[0]?.message ?? ''}`),
    );
}
