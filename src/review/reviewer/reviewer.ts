import type { TaskContext } from '../../agent/task-context';
import { spentAllowance } from '../../agent/budget';
import { openContext } from '../../agent/conversation';
import { runAgent, type Outcome } from '../../agent/loop';
import { defineTool, type Tool } from '../../agent/tool';
import type { Words } from '../../ledger/words';
import { mayBeTooLong } from '../../models/errors';
import { estimateTokens } from '../../support/text';
import type { Model } from '../../models/model';
import type { Packet } from '../packet/packet';
import { applyCorrection } from './correction';
import { correctionPrompt, DIFFERENCES, IN_PARTS, MAY_READ, NUDGE, SYSTEM } from './prompt';
import { reportSchemaFor, verifyReport, type VerifiedReport } from './report';

export interface Brief {
  model: Model;
  packet: Packet;
  words: readonly Words[];
  /** Whether the packet holds only a part of the diff. */
  partial: boolean;
  /** For reading the snapshot. Empty unless the user has opted in. */
  tools: readonly Tool[];
}

export type Reviewed = { report: VerifiedReport } | { failure: string; tooLong?: boolean };

const MOST_STEPS = 3;
const MOST_STEPS_WITH_TOOLS = 20;

/** One reviewer, in an empty context. A report that does not hold gets one chance of correction. */
export async function askReviewer(ctx: TaskContext, brief: Brief): Promise<Reviewed> {
  const { ledger } = ctx;
  const { model, packet, words, partial, tools } = brief;
  let first: VerifiedReport | undefined;

  const reportTool = defineTool({
    name: 'report',
    description: 'Give your review.',
    schema: reportSchemaFor(packet),
    run(args) {
      const report = verifyReport(args, packet, words);
      if (first) return { text: 'Received.', ends: applyCorrection(first, report) };
      if (report.problems.length === 0) return { text: 'Received.', ends: report };
      first = report;
      return { text: correctionPrompt(report.problems), failed: true };
    },
  });

  const reads = tools.length > 0;
  const system = [
    SYSTEM,
    packet.differences.length > 0 && DIFFERENCES,
    partial && IN_PARTS,
    reads && MAY_READ,
  ]
    .filter(Boolean)
    .join('\n\n');
  const mostSteps = reads ? MOST_STEPS_WITH_TOOLS : MOST_STEPS;
  const role = 'reviewer';
  const outcome = await runAgent(ctx, {
    role,
    context: openContext(ledger, {
      role,
      model: model.name,
      guess: model.guess,
      system,
      prompt: packet.text,
    }),
    model,
    tools: [reportTool, ...tools],
    nudge: NUDGE,
    beforeStep: (steps) => (steps < mostSteps ? spentAllowance(ctx) : NO_REPORT),
  });
  ctx.signal.throwIfAborted();

  const report = outcome.kind === 'finished' ? outcome.value : first;
  if (report) return { report };
  const tooLong =
    outcome.kind === 'failed' && mayBeTooLong(outcome.error, estimateTokens(packet.text));
  return { failure: failureOf(outcome), tooLong };
}

const NO_REPORT = 'It gave no usable report. Review again, or choose another reviewer model.';

function failureOf(outcome: Outcome<VerifiedReport>): string {
  if (outcome.kind === 'failed') return outcome.error.message;
  return outcome.kind === 'halted' ? outcome.reason : NO_REPORT;
}
