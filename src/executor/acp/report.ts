// An agent's call, in the terms of our own tools.
import type { Call } from '../../agent/acp/call';
import type { TaskContext } from '../../agent/task-context';
import type { ToolResult } from '../../agent/tool';
import { decodeSource } from '../../files/text-file';
import { readFileAt } from '../../git/trees';
import type { Read } from '../../ledger/events';
import { shellQuote, type CommandResult } from '../../process/command';
import { holdSnapshots } from '../../snapshot';
import { clipMiddle, listSome, oneLine } from '../../support/text';
import { digestOf } from '../../tab/reads';
import { denial, describeInterruption, reportCommand } from '../command';
import { shellFacts, type Reader } from '../shell-facts';
import type { Tracked } from '../track-change';
import { pathsOf } from './attribution';

export type Report = ToolResult & { tool: string; subject: string; arguments: string };

const TOOLS: Partial<Record<Call['kind'], string>> = {
  execute: 'run',
  delete: 'edit',
  move: 'edit',
  // Like a note, a thought is no evidence.
  think: 'note',
};

export async function reportCall(
  ctx: TaskContext,
  call: Call,
  ending: CommandResult['ending'],
  tracked: Tracked,
  limit: number,
): Promise<Report> {
  const tool = call.isBridged ? 'tab' : (TOOLS[call.kind] ?? call.kind);
  const paths = await pathsOf(ctx, call);
  const isAboutFiles = (tool === 'read' || tool === 'edit') && paths.length > 0;
  const about = call.command ?? (isAboutFiles ? listSome(paths, 3) : call.title);
  // What the detector compares. Some agents give a call's title, or its diff, and no input.
  const input = call.input instanceof Object && Object.keys(call.input).length > 0;
  const edits = call.diffs.map(({ oldText, newText }) => [oldText, newText]);
  const args = input ? call.input : { path: about, edits: edits[0] && edits };
  const head = { tool, subject: oneLine(about, 300), arguments: JSON.stringify(args) };

  // By now the agent may have edited the file that it read.
  const asItWas: Reader = async (path) => {
    const bytes = await readFileAt(ctx.repository, tracked.after, path);
    return bytes && decodeSource(bytes);
  };

  if (call.permission === 'denied') return { ...head, ...denial(requestOf(call)) };
  if (tool === 'run') {
    const { exitCode, output } = call;
    const result = await reportCommand(
      ctx,
      about,
      { ending, exitCode, output },
      tracked,
      limit,
      asItWas,
    );
    const failed = ending !== 'exited' || call.failed || Boolean(exitCode);
    // With no exit status, it must not count as a test run that passed.
    if (exitCode === null && !failed) delete result.facts?.ran?.tests;
    return { ...head, ...result, failed };
  }

  const { changed, terms, after } = tracked;
  const output = clipMiddle(call.output, limit);
  const failed = call.failed || (ending !== 'exited' && !changed);
  const read = tool === 'read' && !failed ? await readBy(ctx, call, paths, asItWas) : undefined;
  if (read) await holdSnapshots(ctx.repository, ctx.task, [after]);
  const found = tool === 'search' && !failed ? await foundBy(ctx, call, paths) : undefined;
  const files = changed?.files.map(({ path }) => path);
  const byTiming = files?.some((path) => !paths.includes(path)) || undefined;
  const first = files ? `Changed ${listSome(files, 20)}.` : head.subject;
  const cutShort = ending === 'exited' ? '' : `${describeInterruption(ctx.signal, output)}\n`;
  return {
    ...head,
    text: `${first}\n${cutShort}${output}`.trimEnd(),
    failed,
    facts: { changed, terms, byTiming, read, found, snapshot: read && after },
  };
}

/** What the user is asked to approve. */
export function requestOf({ command, title, paths, kind }: Call): string {
  if (kind === 'execute') return command ?? title;
  return [title, ...paths.filter((path) => !title.includes(path))].join(' ');
}

/** The lines that the output shows. With no output to go by, a plain read is of the whole file. */
async function readBy(
  ctx: TaskContext,
  call: Call,
  [path]: string[],
  read: Reader,
): Promise<Read | undefined> {
  if (!path) return undefined;
  const { printed } = await shellFacts(ctx, shellQuote(path), call.output, read);
  if (printed || call.output || call.isPartial) return printed?.[0];
  const file = await read(path);
  const to = file?.text.replace(/\n$/, '').split('\n').length ?? 0;
  return file && { path, from: 1, to, digest: digestOf(file.text) };
}

async function foundBy(ctx: TaskContext, call: Call, folders: string[]): Promise<string[]> {
  const listing = ['ls', ...folders].map(shellQuote).join(' ');
  return (await shellFacts(ctx, listing, call.output)).found ?? [];
}
