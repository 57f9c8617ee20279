import { plural } from '../../support/text';
import { describeStats, Task } from '../../task';
import { findTask, listTasks, NO_TASKS } from '../find-tasks';
import type { JsonFlag } from '../flags';
import { print, printJson, type Line } from '../output';

export async function stats(id: string | undefined, { json }: JsonFlag): Promise<void> {
  const tasks = id ? [await findTask(id)] : await listTasks();
  const figures = Task.stats(tasks);
  if (json) return printJson(figures);
  if (tasks.length === 0) return print(NO_TASKS);
  const rows = describeStats(figures);
  const width = Math.max(...rows.map(([name]) => name.length)) + 2;
  print(
    [['bold', id ? `Task ${tasks[0]?.id}` : plural(tasks.length, 'task')]],
    ...rows.map(([name, text]): Line => [['dim', name.padEnd(width)], text]),
    ...figures.warnings.map((warning): Line => [['warning', warning]]),
  );
}
