// Codex's rollout file, which interleaves what the model saw with what the screen showed. The
// screen's log is the surer source of the user's own messages. Until September 2025 there was none:
// a header was followed by the model's items, with no envelope around them.
import * as z from 'zod';
import { UserError } from '../support/errors';
import { parseJson } from '../support/json';
import { numberIn } from '../support/numbers';
import { wordsInAnswers, wordsInMessage, wordsInPrompt } from './codex-words';
import { isOurServer, maybe, names, shortPath, text, textsOf, unknownRecord } from './fields';
import { place, rewind, type Call, type PlacedWords, type Reader, type Words } from './transcript';

const number = maybe(z.number());
const Command = maybe(z.union([z.string(), z.array(z.string())]));
const ReviewTarget = maybe(z.object({ instructions: text }));

const Item = z.object({
  type: text,
  id: text,
  content: z.unknown().optional(),
  text,
  status: text,
  command: Command,
  aggregated_output: text,
  exit_code: number,
  changes: maybe(z.record(z.string(), z.object({ unified_diff: text, content: text }))),
  stdout: text,
  target: ReviewTarget,
  stderr: text,
  server: text,
  tool: text,
  result: maybe(z.object({ content: z.unknown() })),
});

const Payload = z.object({
  type: text,
  id: text,
  cwd: text,
  git: maybe(z.object({ commit_hash: text })),
  source: maybe(z.object({ subagent: z.unknown().optional() })),
  message: text,
  kind: text,
  role: text,
  content: z.unknown().optional(),
  target: ReviewTarget,
  action: maybe(z.object({ command: Command })),
  num_turns: number,
  item: maybe(Item),
  call_id: text,
  name: text,
  arguments: text,
  input: text,
  output: z.unknown().optional(),
});
type Payload = z.infer<typeof Payload>;

const Line = z.object({ type: z.string(), timestamp: text, payload: Payload });
const BareHeader = z.object({
  id: z.string(),
  timestamp: z.string(),
  type: z.undefined().optional(),
  steps: z.undefined().optional(),
});
const Arguments = z.object({ cmd: Command, command: Command, session_id: number, input: text });
const OldResult = z.object({ output: z.string(), metadata: z.object({ exit_code: z.number() }) });

const FOLDER = /^<environment_context>.*?(?:<cwd>|Current working directory: )([^<\n]+)/ms;
const SHELLS = new Set(['exec_command', 'shell', 'shell_command']);
/** Types of line, of event and of item that hold no message of the user's. */
const BOOKKEEPING = names(`
  turn_context world_state compacted inter_agent_communication_metadata
  agent_message agent_reasoning agent_reasoning_raw_content token_count task_started task_complete
  turn_aborted error thread_name_updated thread_settings_applied undo_completed exec_command_end
  patch_apply_end mcp_tool_call_end web_search_end image_generation_end view_image_tool_call
  dynamic_tool_call_request dynamic_tool_call_response guardian_assessment sub_agent_activity
  collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end
  AgentMessage Reasoning HookPrompt WebSearch Extension ContextCompaction
  reasoning web_search_call image_generation_call ghost_snapshot compaction
`);

export function isCodexHeader(record: unknown): boolean {
  return (
    Line.safeParse(record).data?.type === 'session_meta' || BareHeader.safeParse(record).success
  );
}

export class CodexReader implements Reader {
  readonly chat: Reader['chat'] = { agent: 'codex', entries: [] };
  private readonly calls = new Map<string, Payload>();
  private readonly answered = new Set<string>();
  /** Commands that outlasted their call, by the id that later calls poll them with. */
  private readonly running = new Map<number, Pick<Call, 'id' | 'subject' | 'output'>>();
  private at: string | undefined;
  /** In its review mode, Codex writes the prompt itself. */
  private reviewing = false;
  /** Whether the screen's log has had a message of the user's. */
  private logsMessages = false;
  /** What the model saw under the user's name since its last item. */
  private prompts: PlacedWords[] = [];
  /** The lines at which the user's turns began. */
  private readonly turns: number[] = [];
  private proposedPlan: string | undefined;
  private line = 0;

  readRecord(record: unknown, line: number): void {
    this.line = line;
    const { type, timestamp, payload } = Line.safeParse(record).data ?? {};
    this.at = timestamp;
    if (!type || !payload) return this.readBareRecord(record);
    if (type === 'session_meta') this.readHeader(payload);
    else if (type === 'response_item') this.readItem(payload, record);
    else if (type === 'event_msg') this.readEvent(payload, record);
    else this.readOther(type, record);
  }

  private readBareRecord(record: unknown): void {
    const item = Payload.safeParse(record).data ?? {};
    if (!this.chat.session) return this.readHeader(item);
    this.readItem(item, record);
    this.keepPrompts();
  }

  private readOther(type: string, record: unknown): void {
    if (!BOOKKEEPING.has(type)) this.add([unknownRecord(type, record)]);
  }

  private readHeader({ id, cwd, git, source }: Payload): void {
    if (this.chat.session) return;
    if (source?.subagent) {
      throw new UserError(
        'bad-transcript',
        "This is a sub-agent's transcript, which holds no words of the user's. Name the main chat's.",
      );
    }
    Object.assign(this.chat, { session: id, folder: cwd, commit: git?.commit_hash });
  }

  private readItem(item: Payload, record: unknown): void {
    const { type = 'untyped', role, call_id: call } = item;
    if (role === 'user') return this.readPrompt(item.content);
    if (role === 'developer' || role === 'system') return;
    if (role === 'assistant' || call) this.keepPrompts();
    if (call && type.endsWith('_output')) this.readOutput(call, item.output);
    else if (call) this.calls.set(call, item);
    else if (role !== 'assistant') this.readOther(type, record);
  }

  /** Until the screen's log repeats them, or turns out not to exist, the words are only reported. */
  private readPrompt(content: unknown): void {
    this.chat.folder ??= FOLDER.exec(textsOf(content).join('\n'))?.[1];
    if (this.reviewing) return;
    for (const words of this.add(wordsInPrompt(content, this.proposedPlan))) {
      if (words.leftOut) continue;
      Object.assign(words, { leftOut: 'unknown', record: 'message' });
      this.prompts.push(words);
    }
  }

  private keepPrompts(): void {
    if (!this.logsMessages) for (const words of this.prompts) words.leftOut = undefined;
    this.prompts = [];
  }

  private readEvent(event: Payload, record: unknown): void {
    const { message = '', kind = 'plain', num_turns = 0, item = {} } = event;
    const { id = String(this.line), status } = item;
    const failed = status !== 'completed';
    const type = (event.type === 'item_completed' ? item.type : event.type) ?? 'untyped';
    switch (type) {
      case 'user_message':
        // The first releases with this log also put their injected context in it.
        if (kind === 'user_instructions' || kind === 'environment_context') return;
        return this.addMessage(message);
      case 'UserMessage':
        return this.addMessage(textsOf(item.content).join('\n\n'));
      case 'Plan':
        return void (this.proposedPlan = item.text);
      case 'thread_rolled_back':
        return this.dropLastMessages(num_turns);
      case 'entered_review_mode':
      case 'EnteredReviewMode':
        this.add([{ text: (event.target ?? item.target)?.instructions ?? '', leftOut: 'command' }]);
        return void (this.reviewing = true);
      case 'exited_review_mode':
      case 'ExitedReviewMode':
        return void (this.reviewing = false);
      case 'CommandExecution': {
        const { aggregated_output: output = '', exit_code: exitCode } = item;
        const subject = commandLine(item.command);
        return this.addCall({ id, kind: 'run', subject, output, exitCode, failed: exitCode !== 0 });
      }
      case 'FileChange': {
        const changes = Object.entries(item.changes ?? {});
        const files = this.listPaths(changes.map(([path]) => path));
        const input = changes.map(([, each]) => each.unified_diff ?? each.content).join('\n');
        const output = `${item.stdout ?? ''}${item.stderr ?? ''}`;
        return this.addCall({ id, kind: 'edit', ...files, input, output, failed });
      }
      case 'McpToolCall': {
        const subject = `${item.server} ${item.tool}`;
        const output = textsOf(item.result?.content).join('\n');
        if (!isOurServer(subject)) this.addCall({ id, kind: 'other', subject, output, failed });
        return;
      }
      default:
        return this.readOther(type, record);
    }
  }

  /** Older releases keep results only as the model saw them, and so do calls that never ran. */
  private readOutput(id: string, content: unknown): void {
    const call = this.calls.get(id) ?? {};
    this.calls.delete(id);
    const { name = call.action ? 'shell' : '', input, arguments: json } = call;
    const result = textsOf(content).join('\n');
    if (name === 'request_user_input') return void this.add(wordsInAnswers(json, result));
    const args = Arguments.safeParse(call.action ?? parseJson(json)).data ?? {};
    const { output, exitCode, process } = parseResult(result);
    const failed = exitCode !== 0;

    const [program, script] = Array.isArray(args.command) ? args.command : [];
    if (name === 'apply_patch' || program === 'apply_patch') {
      const patch = input ?? args.input ?? script ?? '';
      const files = this.listPaths(patch.match(/(?<=^\*\*\* \w+ File: ).+/gm) ?? []);
      return this.addCall({ id, kind: 'edit', ...files, input: patch, output, failed });
    }
    const begun = SHELLS.has(name)
      ? { id, subject: commandLine(args.cmd ?? args.command), output: '' }
      : name === 'write_stdin' && this.running.get(args.session_id ?? -1);
    if (!begun) return;
    const command = { ...begun, output: begun.output + output };
    if (process !== undefined) this.running.set(process, command);
    else this.addCall({ ...command, kind: 'run', exitCode, failed });
  }

  private addMessage(message: string): void {
    this.logsMessages = true;
    if (this.reviewing) return;
    this.turns.push(this.line);
    this.add([wordsInMessage(message, this.proposedPlan)]);
    this.proposedPlan = undefined;
  }

  private add(words: readonly Words[]): PlacedWords[] {
    const placed = place(words, String(this.line), this.line);
    this.chat.entries.push(...placed);
    return placed;
  }

  private dropLastMessages(count: number): void {
    const [from] = this.turns.splice(Math.max(0, this.turns.length - count));
    if (from !== undefined) rewind(this.chat, from);
  }

  private addCall(call: Omit<Call, 'type' | 'at'>): void {
    if (this.answered.has(call.id)) return;
    this.answered.add(call.id);
    this.chat.entries.push({ type: 'call', at: this.at, ...call });
  }

  private listPaths(named: readonly string[]): Pick<Call, 'subject' | 'paths'> {
    const paths = named.map((path) => shortPath(path, this.chat.folder));
    return { subject: paths.join(', '), paths };
  }
}

function commandLine(command: string | string[] = ''): string {
  if (typeof command === 'string') return command;
  const [, option = '', script] = command;
  return script !== undefined && /^-(l?c|Command)$/.test(option) ? script : command.join(' ');
}

function parseResult(result: string): { output: string; exitCode?: number; process?: number } {
  const old = OldResult.safeParse(parseJson(result)).data;
  if (old) return { output: old.output, exitCode: old.metadata.exit_code };
  const [, header = '', output = result] = /^(.*?)\nOutput:\n?(.*)$/s.exec(result) ?? [];
  return {
    output,
    exitCode: numberIn(header, /(?:Exit code:|exited with code) (-?\d+)/),
    process: numberIn(header, /running with session ID (\d+)/),
  };
}
