// Small pieces of the editor's interface that several features use.
import * as vscode from 'vscode';

/** Loads one of the bundle's pages, which can fetch nothing but the bundle's own files. */
export function loadPage(
  webview: vscode.Webview,
  extension: vscode.Uri,
  page: 'task' | 'attempts' | 'review',
): void {
  const dist = vscode.Uri.joinPath(extension, 'dist');
  const asset = (name: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
  ];
  // The review page is a bundle of its own, which carries its styles.
  const bundle = page === 'review' ? 'review' : 'webview';
  const styles = page === 'review' ? '' : `<link rel="stylesheet" href="${asset('webview.css')}">`;
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <title>Unprimed</title>
    ${styles}
    <script defer nonce="${nonce}" src="${asset(`${bundle}.js`)}"></script>
  </head>
  <body data-page="${page}"></body>
</html>`;
}

/** Shows the task view. Unless it takes the focus, the user can go on typing where they are. */
export async function revealTaskView({ focus = false } = {}): Promise<void> {
  await vscode.commands.executeCommand('unprimed.showConversation', { preserveFocus: !focus });
}

/** Unprimed's icon in the activity bar opens the other side bar too, unless a tab has the task view. */
export function accompanyWithTaskView(tree: vscode.TreeView<unknown>): vscode.Disposable {
  return tree.onDidChangeVisibility(({ visible }) => {
    const isInTab = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .some(
        ({ input }) =>
          input instanceof vscode.TabInputWebview &&
          input.viewType.endsWith('unprimed.conversation'),
      );
    if (visible && !isInTab) void revealTaskView();
  });
}

/** A quick pick would draw `$(name)` in a user's or a model's text as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u2060(');
}

/** Shows the task view as busy until the work ends. */
export async function withViewProgress<Result>(work: () => Promise<Result>): Promise<Result> {
  return vscode.window.withProgress({ location: { viewId: 'unprimed.task' } }, work);
}

/** What the user types, trimmed. `undefined` when they back out or type nothing. */
export async function askText(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return (await vscode.window.showInputBox(options))?.trim() || undefined;
}

/** Sets a key that the `when` clauses in package.json read, given without its prefix. */
export function setContext(key: string, value: boolean | undefined): void {
  void vscode.commands.executeCommand('setContext', `unprimed.${key}`, value);
}
