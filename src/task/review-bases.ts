// What a review could compare the working files with.
import { gitLine, gitRecords } from '../git/git';
import type { Repository } from '../git/repository';
import { findCommit } from '../snapshot/commits';

interface Branch {
  name: string;
  /** The subject of its latest commit. */
  subject: string;
}

interface ReviewBases {
  hasUncommitted: boolean;
  /** Local and remote ones that are not at HEAD: the trunk, and then the latest first. */
  branches: Branch[];
  /** The branch that work is merged into, where HEAD has commits that it lacks. */
  trunk?: string;
}

const USUAL_TRUNKS = ['main', 'master', 'origin/main', 'origin/master'];
const FIELDS = ['%(refname:lstrip=2)', '%(symref:lstrip=2)', '%(objectname)', '%(subject)'];

export async function reviewBases(repository: Repository): Promise<ReviewBases> {
  const [changes, head, listing] = await Promise.all([
    gitRecords(repository, ['status', '--porcelain', '-z', '--untracked-files=normal']),
    findCommit(repository, 'HEAD'),
    gitLine(repository, [
      'for-each-ref',
      '--sort=-committerdate',
      `--format=${FIELDS.join('%00')}`,
      'refs/heads',
      'refs/remotes',
    ]),
  ]);
  const refs = listing.split('\n').map((line) => line.split('\0'));
  const others = refs.flatMap(([name, target, commit, subject = '']) =>
    name && !target && commit !== head ? { name, subject } : [],
  );
  // A remote's HEAD points at its default branch, whatever that is called.
  const defaults = refs.flatMap(([, target]) => target || []);
  const usual = [...defaults, ...USUAL_TRUNKS].find((name) => refs.some(([ref]) => ref === name));
  const first = others.find(({ name }) => name === usual);
  const isAhead =
    first && head && (await gitLine(repository, ['rev-list', '-1', `${first.name}..HEAD`, '--']));
  return {
    hasUncommitted: changes.length > 0,
    branches: first ? [first, ...others.filter((each) => each !== first)] : others,
    trunk: isAhead ? first.name : undefined,
  };
}
