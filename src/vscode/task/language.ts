// The editor's language features, for the executor's refactoring tools.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, parse, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { UserError } from '../../support/errors';
import { literally } from '../../support/text';
import {
  searchProject,
  type Hit,
  type LanguageService,
  type Refactoring,
  type Repository,
  type Spot,
} from '../../task';

const { executeCommand } = vscode.commands;

const SCRIPT = /\.[cm]?[jt]sx?$/;
const POLL_MS = 250;
const PATIENCE_MS = 20_000;
/** How long a language server gets to report on an edit. */
const DIAGNOSIS_MS = 750;

type Target = vscode.Location | vscode.LocationLink;

export function languageService(repository: Repository): LanguageService {
  return {
    async find(what, spot) {
      await openFilesUsing(repository, spot);
      const uses = await references(spot);
      return hitsOf(
        what === 'references' ? uses : ((await ask<Target[]>('Definition', spot)) ?? []),
      );
    },
    async rename(spot, name) {
      await openFilesUsing(repository, spot);
      await references(spot);
      const edit = await ask<vscode.WorkspaceEdit>('DocumentRename', spot, name);
      return edit?.size ? refactoringOf(edit) : undefined;
    },
    async followMove(from, to) {
      const whole = SCRIPT.test(from) ? await moveScript(repository, from, to) : undefined;
      // The entries are the edits to text, without the renaming of the file.
      const edit = new vscode.WorkspaceEdit();
      for (const [uri, edits] of whole?.entries() ?? [])
        if ([from, to].every((path) => relative(path, uri.fsPath) !== '')) edit.set(uri, edits);
      return edit.size > 0 ? refactoringOf(edit) : undefined;
    },
    errors,
  };
}

async function ask<Answer>(
  provider: string,
  { path, line, column }: Spot,
  ...rest: unknown[]
): Promise<Answer | undefined> {
  const { uri } = await upToDateDocument(path);
  return executeCommand(
    `vscode.execute${provider}Provider`,
    uri,
    new vscode.Position(line, column),
    ...rest,
  );
}

/** The editor hears of a change on disk only after a moment. */
async function upToDateDocument(path: string): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
  const plain = (text: string): string => text.replace(/\r|[^\0-\x7f]/g, '');
  const onDisk = plain(await readFile(path, 'latin1'));
  for (let wait = 0; wait < 12 && !document.isDirty && plain(document.getText()) !== onDisk; wait++)
    await sleep(POLL_MS);
  return document;
}

const MOST_OPENED = 300;

/** With no tsconfig.json or jsconfig.json, TypeScript knows only open files and what they import. */
async function openFilesUsing(repository: Repository, { path, line, column }: Spot): Promise<void> {
  if (!SCRIPT.test(path)) return;
  const document = await upToDateDocument(path);
  const word = document.getWordRangeAtPosition(new vscode.Position(line, column));
  if (!word) return;
  const pattern = literally(document.getText(word));
  const hits = await searchProject(repository, pattern, AbortSignal.timeout(PATIENCE_MS));
  const scripts = [...new Set(hits.map((hit) => hit.path))].filter((each) => SCRIPT.test(each));
  await Promise.all(
    scripts.slice(0, MOST_OPENED).map((each) => upToDateDocument(join(repository.root, each))),
  );
}

const startedLanguages = new Set<string>();

/** A language server that is still starting answers with nothing, or in part. So ask until two answers agree. */
async function references(spot: Spot): Promise<Target[]> {
  const { languageId } = await upToDateDocument(spot.path);
  // While TypeScript loads a project it answers from the open file alone. Errors wait for the load.
  if (SCRIPT.test(spot.path)) await errors(spot.path);
  const deadline = Date.now() + (startedLanguages.has(languageId) ? 0 : PATIENCE_MS);
  startedLanguages.add(languageId);
  for (let before = 0; ; await sleep(POLL_MS)) {
    const found = (await ask<Target[]>('Reference', spot)) ?? [];
    if ((found.length > 0 && found.length === before) || Date.now() > deadline) return found;
    before = found.length;
  }
}

async function hitsOf(targets: readonly Target[]): Promise<Hit[]> {
  const files = new Map<string, string[]>();
  const hits: Hit[] = [];
  for (const target of targets) {
    const { scheme, fsPath: path } = 'uri' in target ? target.uri : target.targetUri;
    if (scheme !== 'file') continue;
    const { line } = (
      'uri' in target ? target.range : (target.targetSelectionRange ?? target.targetRange)
    ).start;
    if (!files.has(path)) files.set(path, (await readFile(path, 'utf8')).split('\n'));
    hits.push({ path, line: line + 1, text: files.get(path)?.[line] ?? '' });
  }
  return hits;
}

/** TypeScript works out a move's edits when it is asked to rename the path in an import. */
async function moveScript(
  repository: Repository,
  from: string,
  to: string,
): Promise<vscode.WorkspaceEdit | undefined> {
  const name = parse(from).name.replace(/\W/g, '.');
  const specifier = String.raw`/${name}(\.[a-z]+)?["']`;
  for (const hit of await searchProject(repository, specifier, AbortSignal.timeout(PATIENCE_MS))) {
    if (!SCRIPT.test(hit.path)) continue;
    const column = hit.text.search(new RegExp(specifier)) + 1;
    const spot = { path: join(repository.root, hit.path), line: hit.line - 1, column };
    await references(spot);
    const targets = await hitsOf((await ask<Target[]>('Definition', spot)) ?? []);
    if (targets.some(({ path }) => relative(path, from) === ''))
      return ask('DocumentRename', spot, relative(dirname(from), to));
  }
  return undefined;
}

function refactoringOf(edit: vscode.WorkspaceEdit): Refactoring {
  return {
    paths: edit.entries().map(([{ fsPath }]) => fsPath),
    async apply() {
      if (await vscode.workspace.applyEdit(edit, { isRefactoring: true })) return;
      throw new UserError('bad-edit', 'The editor refused that change. Use search and edit.');
    },
  };
}

interface ScriptError {
  start: { line: number };
  text: string;
  category: string;
}

async function errors(path: string): Promise<Hit[]> {
  if (!existsSync(path)) return [];
  const { uri } = await upToDateDocument(path);
  if (SCRIPT.test(path)) {
    // TypeScript publishes nothing for a file that is not on the screen, so it is asked.
    const answers = ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'].map((request) =>
      executeCommand<{ body?: ScriptError[] } | undefined>('typescript.tsserverRequest', request, {
        file: uri,
      }),
    );
    const late = sleep(PATIENCE_MS, [], { ref: false });
    return (await Promise.race([Promise.all(answers), late]))
      .flatMap((answer) => answer?.body ?? [])
      .filter(({ category }) => category === 'error')
      .map(({ start: { line }, text }) => ({ path, line, text }));
  }
  await sleep(DIAGNOSIS_MS);
  return vscode.languages
    .getDiagnostics(uri)
    .filter(
      ({ severity, source }) =>
        severity === vscode.DiagnosticSeverity.Error && source !== 'Unprimed',
    )
    .map(({ range, message }) => ({ path, line: range.start.line + 1, text: message }));
}
