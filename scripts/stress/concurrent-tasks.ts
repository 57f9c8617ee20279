// Tasks at once in the worktrees of one repository, while another process adds words to each.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { range, sum } from '../eval/figures';
import { git, tempFolder } from '../eval/support';
import { createProject, Workspace } from './workspace';

const WORDS = ['Keep them short.', 'Keep them plain.'];

export async function concurrentTasks(
  count: number,
  steps: number,
  seed: string,
): Promise<{ tasks: number; events: number }> {
  const main = createProject();
  const workspaces = range(count).map(() => {
    const folder = join(tempFolder(), 'tree');
    git(main, 'worktree', 'add', '-q', '--detach', folder);
    return new Workspace(folder);
  });
  const events = await Promise.all(
    workspaces.map(async (workspace, index) => {
      let onStart: () => void;
      const started = new Promise<void>((resolve) => (onStart = resolve));
      const { ended } = workspace.start({ name: `${seed}-${index}`, steps }, ({ event }) => {
        if (event?.type === 'work-started') onStart();
      });
      const speak = async (text: string): Promise<void> => (await workspace.task()).say(text);
      await Promise.all([ended, ...WORDS.map((text) => started.then(() => speak(text)))]);

      await workspace.checkFolders();
      await workspace.checkProcesses();
      const recorded = await workspace.checkRecord();
      const said = recorded.filter((event) => event.type === 'user-said').map(({ text }) => text);
      assert.deepEqual(said.slice(1).sort(), WORDS.toSorted());
      return recorded.length;
    }),
  );
  // The worktrees keep their records, and so their locks, in the main repository.
  await new Workspace(main).checkFolders();
  git(main, 'fsck', '--no-dangling');
  return { tasks: count, events: sum(events) };
}
