// Puts a task's verdict and change into the words and the order of the review page.
import { stripVTControlCharacters } from 'node:util';
import { describeCoverage, missedRanges } from '../../ledger/coverage';
import type { ChangedFile } from '../../ledger/events';
import { endsRun, isUngraded, VERDICT_TITLES, type Evidence } from '../../ledger/review';
import {
  isProven,
  type PageDifference,
  type PageFinding,
  type PageRequirement,
  type ReviewPage,
  type Statement,
  type UnrunFile,
} from '../../page/model';
import { withNames, type ShownDifference } from '../../provenance/answer';
import { withLink } from '../../provenance/links';
import { lineCounts } from '../../provenance/steps';
import { withInertText } from '../../support/json';
import { groupBy } from '../../support/lists';
import { withoutRuntimeFrames } from '../../support/stack';
import { capitalised, listSome, oneLine, plural } from '../../support/text';
import { verdictButton, type Circumstances } from '../actions';
import {
  caughtEarlier,
  overviewOf,
  type FindingOverview,
  type Overview,
} from '../history/overview';
import type { TaskState } from '../history/state';
import { describeFile, fileGrouper, traceHunks, type ChangeInput, type TracedHunk } from './hunks';

export interface PageInput extends Omit<ChangeInput, 'evidence'>, Circumstances {
  state: TaskState;
  models: { role: string; model: string }[];
}

export interface PageWithPlaces {
  page: ReviewPage;
  /** Where each hunk and each file that nothing ran is, by its id. The page's paths are only for show. */
  places: Map<string, PagePlace>;
}

export interface PagePlace {
  file: ChangedFile;
  line: number;
}

export function pageOf(input: PageInput): PageWithPlaces {
  const { state, files, traces, committed, models } = input;
  const { evidence } = state.verdict ?? {};
  const overview = overviewOf(state);
  const inWords = namesInWords(overview);
  const canChange = !state.fixed && state.status !== 'running' && state.status !== 'undone';
  const hunks = traceHunks({ ...input, evidence });
  const groupByFile = fileGrouper();

  const requirements = overview.requirements.map((each): PageRequirement => {
    const { id, text, status, supersededBy } = each;
    const { answer, tests = [], testsNote } = traces.find((trace) => trace.id === id) ?? {};
    const own = hunks.filter(({ links }) => links.has(id));
    const reason = supersededBy ? `You later said “${supersededBy}”` : answer?.why;
    return {
      id,
      text,
      status: { text: each.standing, tone: each.tone },
      reason: reason && inWords(reason),
      tests: [
        ...tests.map((test) => withLink(test.id, test.link)),
        ...(testsNote ? [testsNote] : []),
      ],
      files: groupByFile(own, id),
      proven: (status === 'met' || isUngraded(status)) && own.every(({ shown }) => isProven(shown)),
    };
  });
  const listed = new Set(requirements.map(({ id }) => id));
  const others = hunks.filter(({ links }) => ![...links.keys()].some((id) => listed.has(id)));
  const graded = overview.requirements.filter(({ status }) => !isUngraded(status));
  const met = graded.filter(({ status }) => status === 'met');
  const unrun = unrunFiles(hunks, evidence);
  // The coverage notes start with a total, if any line was measured. The page lists the rest anyway.
  const hasTotal = evidence?.coverage?.some(({ ran, missed }) => ran.length + missed.length > 0);
  const coverage = describeCoverage(evidence ?? {});
  const established = [...caughtEarlier(state), ...coverage.slice(0, hasTotal ? 1 : 0)];
  const saidElsewhere = new Set([...established, ...coverage]);

  const page: ReviewPage = {
    task: state.id,
    // A list's lead-in line ends in a colon.
    title: state.title.replace(/:$/, ''),
    headline: headlineOf(input, overview),
    reasons: reasonsOf(input, overview).map(inWords),
    answer: overview.answer,
    figures: [
      files.length > 0
        ? `${plural(files.length, 'file')}, ${lineCounts(files)}`
        : 'No file changed',
      overview.tests && `Tests: ${overview.tests}`,
      evidence?.reviewed &&
        graded.length > 0 &&
        `${met.length} of ${plural(graded.length, 'requirement')} met`,
    ].flatMap((figure) => figure || []),
    next: nextStep(input, overview),
    messages: messagesOf(state),
    contradictions: overview.contradictions.map(inWords),
    findings: overview.findings.map((finding) => findingOf(finding, canChange, inWords)),
    differences: overview.differences.map((each) => differenceOf(each, canChange, inWords)),
    signatures: overview.signatures,
    unrun: unrun.map(({ id, path, what }) => ({ id, path, what })),
    requirements,
    otherFiles: groupByFile(others),
    files: files.map((file) => ({ path: file.path, summary: describeFile(file) })),
    changes: {
      total: hunks.length,
      kept: hunks.filter(({ shown }) => shown.kept).length,
      unproven: hunks.filter(({ shown }) => !isProven(shown)).length,
    },
    established,
    notes: overview.notes.filter((note) => !saidElsewhere.has(note)).map(inWords),
    words: overview.words,
    about: [
      `Unprimed task ${state.id}`,
      ...models.flatMap(({ role, model }) => (ROLES[role] ? `${ROLES[role]}: ${model}` : [])),
      ...(overview.spend ? [overview.spend] : []),
    ],
    can: {
      decide: canChange && !committed,
      commit: canChange && !committed && !input.isSample,
      showPacket: evidence?.reviewed ?? false,
    },
  };
  const places: PageWithPlaces['places'] = new Map(
    hunks.map(({ shown, file, line }) => [shown.id, { file, line }]),
  );
  for (const { id, file, line } of unrun) places.set(id, { file, line });
  return { page: withInertText(page), places };
}

const ROLES: Record<string, string> = { executor: 'Agent', reviewer: 'Reviewer' };

function headlineOf({ state, stale }: PageInput, overview: Overview): Statement {
  const { status, verdict } = state;
  if (status === 'undone') return { text: 'Undone' };
  if (status === 'running') return { text: 'Still at work' };
  if (!verdict) return { text: 'No verdict yet' };
  const title = VERDICT_TITLES[verdict.verdict];
  if (stale) return { text: `${title}, but stale` };
  return { text: title + overview.caveat, tone: overview.verdictTone };
}

/** A few sentences, however many findings there are, so that the next action stays in view. */
function reasonsOf({ state, stale, committed }: PageInput, overview: Overview): string[] {
  const { status, verdict } = state;
  if (!verdict) return ['Nothing here counts as tested or reviewed.'];
  const blocking = overview.findings.filter((finding) => finding.blocking);
  const old = blocking.filter((finding) => finding.reason === 'tests-unstable').length;
  const having = (wanted: string): number =>
    overview.requirements.filter((each) => each.status === wanted).length;
  const counts: [count: number, one: string, many: string][] = [
    [blocking.length - old, 'finding blocks the change.', 'findings block the change.'],
    [having('unmet'), 'requirement is not met.', 'requirements are not met.'],
    [having('unclear'), 'requirement is unclear.', 'requirements are unclear.'],
    [old, 'test is flaky or failed before too.', 'tests are flaky or failed before too.'],
  ];
  const limits = [...verdict.reasons.filter(endsRun), ...verdict.evidence.gaps];
  return [
    status === 'undone' && 'The change was taken back. The rest is from its last review.',
    status === 'running' && 'This is from the last review, and a new one will follow.',
    stale &&
      status !== 'undone' &&
      status !== 'running' &&
      'The verdict is stale: the files or the requirements have changed since.',
    counts.flatMap(([n, one, many]) => (n > 0 ? plural(n, one, many) : [])).join(' '),
    ...new Set(limits.map(({ message }) => oneLine(message, 300))),
    !verdict.evidence.reviewed && limits.length === 0 && 'No reviewer read the change.',
    committed && 'Nothing is left to commit.',
  ].flatMap((sentence) => sentence || []);
}

function nextStep(input: PageInput, overview: Overview): ReviewPage['next'] {
  const { status, verdict, pause } = input.state;
  if (!verdict || status === 'running' || status === 'undone') return undefined;
  if (pause) return { label: 'Answer the Agent', command: 'showConversation' };
  const button = verdictButton(input.state, input);
  if (button) return { label: button.label, command: button.action };
  if (overview.findings.some(({ blocking }) => blocking))
    return { label: 'Go to the Findings', section: 'findings' };
  if (overview.requirements.some(({ tone }) => tone === 'bad' || tone === 'warning'))
    return { label: 'Go to the Requirements', section: 'requirements' };
  return verdict.verdict === 'accept' || verdict.reasons.some(({ code }) => code === 'empty-diff')
    ? undefined
    : { label: 'Read the Change', command: 'showChanges' };
}

function messagesOf({ summary, pause }: TaskState): ReviewPage['messages'] {
  const question = pause?.kind === 'answer' ? undefined : pause?.text;
  return [
    ...(summary && summary !== question ? [{ heading: 'The agent says', text: summary }] : []),
    ...(question ? [{ heading: 'The agent waits for you', text: question }] : []),
  ];
}

type InWords = (sentence: string) => string;

function namesInWords({ requirements, findings }: Overview): InWords {
  const texts = new Map([
    ...requirements.map(({ id, text }) => [id, text] as const),
    ...findings.map(({ id, message }) => [id, message] as const),
  ]);
  return (sentence) => withNames(sentence, (id) => texts.get(id));
}

function findingOf(finding: FindingOverview, canChange: boolean, inWords: InWords): PageFinding {
  const { id, message, path, line, quote, detail, probe, excuse, cases, waived, setAside } =
    finding;
  const output =
    detail && cases.length === 0 ? withoutRuntimeFrames(stripVTControlCharacters(detail)) : '';
  return {
    id,
    message: inWords(message),
    standing: standingOf(finding),
    setAside,
    place: path === undefined ? undefined : { path, line },
    quote,
    remarks: [
      // Its standing already says that it was waived.
      ...(waived === undefined ? finding.remarks.map(inWords) : [`The reason given: ${waived}`]),
      ...(excuse ? [`You asked for this: “${excuse.quote}”`] : []),
    ],
    // The finding's own button adds the test for its first case.
    cases: cases.map((each) => differenceOf(each, canChange && cases.length > 1, inWords)),
    attachments: [
      ...(output ? [{ label: 'Details', text: output }] : []),
      ...(probe ? [{ label: `The test that shows it, ${probe.path}`, text: probe.content }] : []),
    ],
    can: {
      fix: canChange && !setAside,
      waive: !setAside,
      addTest: canChange && (probe !== undefined || cases.some(({ asked }) => !asked)),
    },
  };
}

function standingOf({ standing, blocking, disputed, reason }: FindingOverview): Statement {
  const text = capitalised(standing);
  if (!blocking) return { text };
  return { text, tone: disputed || reason === 'tests-unstable' ? 'warning' : 'bad' };
}

function differenceOf(shown: ShownDifference, canAdd: boolean, inWords: InWords): PageDifference {
  const { id, base, change, answer, asked } = shown;
  return {
    id,
    case: shown.case,
    before: base,
    now: change,
    answer: inWords(capitalised(answer)),
    asked,
    canAddTest: canAdd && !asked,
  };
}

/** From the hunks that are shown, so that a line which was reverted is no longer listed. */
function unrunFiles(hunks: readonly TracedHunk[], evidence?: Evidence): (UnrunFile & PagePlace)[] {
  const unmeasured = new Set(evidence?.unmeasured);
  return [...groupBy(hunks, ({ file }) => file)].flatMap(([file, own], index) => {
    const missed = own.flatMap(({ shown }) => shown.unrun);
    if (missed.length === 0 && !unmeasured.has(file.path)) return [];
    const lines = `${missed.length === 1 ? 'line' : 'lines'} ${listSome(missedRanges({ missed }), 12)}`;
    const what = missed.length > 0 ? lines : 'not measured, so it may have run';
    return { id: `unrun ${index}`, path: file.path, what, file, line: missed[0] ?? 1 };
  });
}
