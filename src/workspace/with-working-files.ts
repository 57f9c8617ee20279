import type { Repository } from './repository';
import { WorkingFiles } from './snapshots';

export async function withWorkingFiles<Result>(
  repository: Repository,
  work: (files: WorkingFiles) => Promise<Result>,
): Promise<Result> {
  const files = new WorkingFiles(repository);
  try {
    return await work(files);
  } finally {
    await files.dispose();
  }
}
