// Asks what to review, against which words and by whom, before anything is spent.
import * as vscode from 'vscode';
import { UserError } from '../../support/errors';
import { reviewBases, type Repository, type ReviewRequest } from '../../task';
import { saveFiles } from '../host';
import { selectModel } from '../setup/models';
import { likelyReviewer } from '../setup/reviewer';
import { askText, withoutIcons } from '../ui';

interface Choice extends vscode.QuickPickItem {
  /** `undefined` when the user backs out. */
  get: () => Promise<ReviewRequest | undefined> | ReviewRequest | undefined;
}

/** Each way in resolves to the request, or to `undefined` when the user backs out. */
export class ReviewPicker {
  /** Picking moves the focus, so the selection is read first. */
  private readonly selected = selectedText();

  constructor(
    private readonly repository: Repository,
    private readonly secrets: vscode.SecretStorage,
  ) {}

  /** What is uncommitted, or else this branch. */
  async changes(): Promise<ReviewRequest | undefined> {
    await saveFiles(this.repository.root);
    const { hasUncommitted, trunk } = await reviewBases(this.repository);
    if (hasUncommitted) return this.requirementsFor({});
    if (trunk) return this.requirementsFor({ base: trunk });
    return this.anything('Nothing is uncommitted. What should be reviewed?');
  }

  async againstBase(): Promise<ReviewRequest | undefined> {
    return this.requirementsFor(await this.base());
  }

  async anything(placeholder = 'What should be reviewed?'): Promise<ReviewRequest | undefined> {
    return this.requirementsFor(await this.target(placeholder));
  }

  private target(placeholder: string): Promise<ReviewRequest | undefined> {
    return choose('Review', placeholder, () => [
      { label: '$(edit) Working files', description: 'against HEAD', get: () => ({}) },
      { label: '$(add) Staged changes', get: () => ({ staged: true }) },
      {
        label: '$(git-branch) This branch…',
        description: 'since it left another',
        get: () => this.base(),
      },
      {
        label: '$(git-commit) A commit…',
        get: () => ask('commit', 'A commit, tag or branch.', 'HEAD'),
      },
      {
        label: '$(git-compare) A range…',
        get: () => ask('range', 'a..b, or a...b to start from their merge base.', 'main...HEAD'),
      },
    ]);
  }

  private async base(): Promise<ReviewRequest | undefined> {
    const { branches } = await reviewBases(this.repository);
    const listed = branches.map(({ name, subject }) => ({
      label: `$(git-branch) ${withoutIcons(name)}`,
      description: withoutIcons(subject),
      get: () => ({ base: name }),
    }));
    const placeholder = 'Pick the branch that this one left, or type a tag or a commit';
    return choose('Review Against a Base', placeholder, (typed) =>
      typed && !branches.some(({ name }) => name.includes(typed))
        ? [{ label: withoutIcons(typed), alwaysShow: true, get: () => ({ base: typed }) }]
        : listed,
    );
  }

  /** The last step, which names what is reviewed and by whom, and lets either be changed. */
  private async requirementsFor(
    target: ReviewRequest | undefined,
  ): Promise<ReviewRequest | undefined> {
    if (!target) return undefined;
    const reviewer = await likelyReviewer(this.secrets);
    const start = async (requirements?: string): Promise<ReviewRequest> => {
      await reviewer?.adopt?.();
      return { ...target, requirements };
    };
    const { selected } = this;
    const untyped: Choice[] = [
      ...(selected
        ? [{ label: '$(selection) The selected text', get: () => start(selected) }]
        : []),
      {
        label: '$(search) Look for defects only',
        description: 'with no requirements',
        get: () => start(),
      },
      {
        label: '$(file) Read the requirements from a file…',
        get: () => pickFile().then((text) => (text === undefined ? undefined : start(text))),
      },
      { label: '$(git-compare) Review something else…', get: () => this.anything() },
      {
        label: `$(hubot) Select ${reviewer ? 'another' : 'a'} reviewer…`,
        get: () =>
          selectModel(this.secrets, 'reviewerModel').then(() => this.requirementsFor(target)),
      },
    ];
    const by = reviewer?.label ?? 'tests and checks alone';
    return choose(
      `Review ${describe(target)} with ${by}`,
      'Type what the change should do, or pick below',
      (typed) =>
        typed
          ? [
              {
                label: '$(comment) Review against these words',
                alwaysShow: true,
                get: () => start(typed),
              },
            ]
          : untyped,
    );
  }
}

function describe({ base, staged, commit, range }: ReviewRequest): string {
  if (base) return `all changes since ${base}`;
  return commit ?? range ?? (staged ? 'the staged changes' : 'the uncommitted changes');
}

export function requireSelection(): ReviewRequest {
  const requirements = selectedText();
  if (requirements) return { requirements };
  throw new UserError('empty-task', 'No text is selected. Select the requirements in an editor.');
}

function selectedText(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  const text = editor?.selections.map((range) => editor.document.getText(range)).join('\n\n');
  return text?.trim() ? text : undefined;
}

async function pickFile(): Promise<string | undefined> {
  const [uri] = (await vscode.window.showOpenDialog({ title: 'Requirements' })) ?? [];
  return uri && (await vscode.workspace.openTextDocument(uri)).getText();
}

/** A list whose choices depend on what is typed above it. */
async function choose(
  title: string,
  placeholder: string,
  choicesFor: (typed: string) => Choice[],
): Promise<ReviewRequest | undefined> {
  const list = vscode.window.createQuickPick<Choice>();
  // The requirements are often copied from another window.
  Object.assign(list, { title, placeholder, ignoreFocusOut: true, items: choicesFor('') });
  list.onDidChangeValue((typed) => (list.items = choicesFor(typed.trim())));
  const picked = await new Promise<Choice | undefined>((resolve) => {
    list.onDidAccept(() => {
      // Enter can come before the list has caught up with the text.
      const choices = choicesFor(list.value.trim());
      const [shown] = list.selectedItems;
      const choice = choices.length === 1 ? choices[0] : shown;
      if (choice) resolve(choice);
    });
    list.onDidHide(() => resolve(undefined));
    list.show();
  });
  list.dispose();
  return picked?.get();
}

async function ask(
  key: 'commit' | 'range',
  prompt: string,
  value: string,
): Promise<ReviewRequest | undefined> {
  const answer = await askText({ title: 'Review', prompt, value });
  return answer ? { [key]: answer } : undefined;
}
