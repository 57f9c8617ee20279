// A verdict as SARIF 2.1.0, for code scanning.
import { createHash } from 'node:crypto';
import type { Log, Result } from 'sarif';
import { version } from '../../../package.json';
import { attributed } from '../../ledger/words';
import { oneLine } from '../../support/text';
import type { TaskResult } from '../result';

export function toSarif(result: TaskResult): Log {
  const { task, verdict, reviewed, reasons, requirements, findings, tests, notes } = result;
  const unmet = requirements.filter(({ status }) => status === 'unmet');
  const results = [
    ...findings.map(findingResult),
    ...unmet.map(({ id, ...words }): Result => ({
      ruleId: 'requirement-unmet',
      level: 'error',
      message: { text: plain(`${id} is not met: ${attributed(words)}`) },
    })),
  ];
  const rules = [...new Set(results.map(({ ruleId = '' }) => ruleId))].map((id) => ({ id }));
  // No results must not read as a clean bill of health when something went unchecked.
  const gaps = reasons.filter(({ code }) => code === 'untested' || code === 'review-incomplete');
  const toolExecutionNotifications = gaps.map(({ message }) => ({
    level: 'error' as const,
    message: { text: plain(message) },
  }));

  return {
    $schema:
      'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Unprimed', semanticVersion: version, rules } },
        invocations: [{ executionSuccessful: gaps.length === 0, toolExecutionNotifications }],
        results,
        properties: { task, verdict, reviewed, reasons, tests, notes },
      },
    ],
  };
}

function findingResult(finding: TaskResult['findings'][number]): Result {
  const { id, check, severity, path, line, message, quote, test, reproduced, disputed } = finding;
  const justification = finding.waived ?? finding.excuse?.quote;
  const ruleId = check ?? 'reviewer';
  const identity = JSON.stringify([ruleId, path, test ?? oneLine(quote ?? message)]);
  const uri = path
    ?.split('/')
    .map((part) => encodeURIComponent(Buffer.from(part).toString()))
    .join('/');
  const region = line ? { startLine: line } : undefined;
  return {
    ruleId,
    level: severity === 'minor' ? 'note' : disputed ? 'warning' : 'error',
    message: { text: plain(message) },
    locations: uri
      ? [{ physicalLocation: { artifactLocation: { uri, uriBaseId: '%SRCROOT%' }, region } }]
      : [],
    partialFingerprints: { 'unprimed/v1': createHash('sha256').update(identity).digest('hex') },
    suppressions: justification === undefined ? [] : [{ kind: 'external', justification }],
    properties: { id, reproduced, disputed },
  };
}

/** SARIF reads brackets as links and braces as placeholders. */
function plain(text: string): string {
  return text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');
}
