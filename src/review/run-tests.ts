import type { Stage } from '../agent/loop';
import { gatherTestEvidence, type TestEvidence, type TestInput } from './tests/evidence';
import type { Subject } from './subject';

/** Runs the project's tests on the record, with their progress shown. */
export function runTests(
  { ledger, settings, signal, onProgress }: Stage,
  { repository, base, snapshot, inPlace, waivers }: Subject,
  options: Pick<TestInput, 'changes' | 'affectedOnly' | 'onFound'> & { label?: string },
): Promise<TestEvidence> {
  const { label = '', ...input } = options;
  const knownFailures = waivers.flatMap((waiver) => ('test' in waiver ? [waiver.test] : []));
  return gatherTestEvidence({
    ...input,
    repository,
    base,
    snapshot,
    inPlace,
    settings: { ...settings, knownFailures },
    signal,
    onStart: (purpose) =>
      onProgress({ type: 'activity', text: `Running the tests ${purpose}${label}` }),
    onOutput: (text) => onProgress({ type: 'output', text }),
    onRun(run, output) {
      const purpose = run.purpose + label;
      ledger.append({
        type: 'tests-ran',
        run: { ...run, purpose },
        output: ledger.storeBlob(output),
      });
    },
  });
}
