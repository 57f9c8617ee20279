// Adds a test for a finding or a difference to the working files.
import { withOwnBudget } from '../../agent/budget';
import { resolveInside } from '../../files/paths';
import { readTextFile, writeTextFile } from '../../files/text-file';
import type { Repository } from '../../git/repository';
import type { Difference } from '../../ledger/behaviour';
import type { Ledger } from '../../ledger/ledger';
import { writeDifferenceTest } from '../../review/validator/difference-test';
import { UserError } from '../../support/errors';
import { requireModel } from '../run/configure';
import type { Session } from '../run/session';

interface TestFile {
  path: string;
  content: string;
}

type InSession = (work: (session: Session) => Promise<TestFile>) => Promise<TestFile>;

/**
 * Returns the test's path. A reproduced finding has its test already. One for a difference is
 * written and tried now, which needs a session.
 */
export async function addProbe(
  repository: Repository,
  ledger: Ledger,
  name: string,
  inSession: InSession,
): Promise<string> {
  const id = name.toUpperCase();
  const findings = ledger.all('verdict-given').flatMap(({ evidence }) => evidence.findings);
  const probe = findings.findLast((each) => each.id === id && each.probe)?.probe;
  if (probe) return writeTest(repository, ledger, id, probe);

  const difference = differenceNamed(ledger, id);
  const earlier = addedSinceReview(ledger, difference.id);
  if (earlier && (await readTextFile(await resolveInside(repository, earlier)))) return earlier;
  const test = await inSession((session) => testOf(session, difference));
  return writeTest(repository, ledger, difference.id, test);
}

/** The files that were added in this way, by this task or by earlier reviews against its base. */
export function addedTests(ledger: Ledger): string[] {
  const inherited = ledger.all('task-created')[0]?.addedTests ?? [];
  return [...new Set([...inherited, ...ledger.all('probe-added').map(({ path }) => path)])];
}

/** `id` is a difference of the latest verdict, or a finding that rests on one. */
function differenceNamed(ledger: Ledger, id: string): Difference {
  const evidence = ledger.last('verdict-given')?.evidence;
  const wanted = evidence?.findings.find((each) => each.id === id)?.differences?.[0] ?? id;
  const difference = evidence?.behaviour?.differences.find((each) => each.id === wanted);
  if (difference) return difference;
  throw new UserError(
    'no-probe',
    `${id} has no test to add. Name a reproduced finding, or a difference of the latest verdict.`,
  );
}

function addedSinceReview(ledger: Ledger, id: string): string | undefined {
  const since = ledger.last('review-started')?.seq ?? 0;
  return ledger.all('probe-added').findLast(({ seq, finding }) => seq > since && finding === id)
    ?.path;
}

async function testOf({ ctx, host }: Session, difference: Difference): Promise<TestFile> {
  const { repository, ledger, base, settings } = ctx;
  const model = await requireModel('reviewer', settings, host);
  const { snapshot = base, evidence } = ledger.last('verdict-given') ?? {};
  const script = evidence?.behaviour?.scripts[difference.script];
  return writeDifferenceTest(
    withOwnBudget(ctx),
    { repository, base, snapshot, inPlace: false, words: [], earlier: [], waivers: [] },
    { difference, script, model, approve: host.approve },
  );
}

async function writeTest(
  repository: Repository,
  ledger: Ledger,
  finding: string,
  test: TestFile,
): Promise<string> {
  const path = await resolveInside(repository, test.path);
  const existing = await readTextFile(path);
  if (existing?.text === test.content) return path.relative;
  if (existing)
    throw new UserError(
      'file-exists',
      `${path.relative} already exists. Move it, then add the test.`,
    );

  ledger.append({ type: 'probe-added', finding, path: path.relative });
  await writeTextFile(path, { text: test.content, encoding: 'utf8' });
  return path.relative;
}
