// A tool call as the agent reports it: in pieces, and with each agent's own names for things.
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { shellQuote } from '../../process/command';
import { HeadAndTail } from '../../process/head-and-tail';
import { valueAt } from '../../support/json';
import { BRIDGE } from './bridge';

const KEPT_OUTPUT = 256 * 1024;
const NEVER_WRITES = new Set(['read', 'search', 'think', 'fetch', 'switch_mode']);
const BRIDGED = new RegExp(
  `^(?:mcp[_.]+)?${BRIDGE}(?:: |[_./]+)\\w+$|^\\w+ \\(${BRIDGE} MCP Server\\)`,
);

export class Call {
  permission: 'asking' | 'granted' | 'denied' | undefined;
  /** When the agent said that it was over. */
  endedAt: number | undefined;
  private readonly fields: Partial<ToolCallUpdate> = {};
  private readonly streamed = new HeadAndTail(KEPT_OUTPUT);
  private streamedExit: unknown;

  constructor(
    readonly id: string,
    /** It changed no file before this time. */
    public since: number,
  ) {}

  merge(update: ToolCallUpdate): void {
    const known = Object.entries(update).filter(
      ([, value]) => value !== null && value !== undefined,
    );
    Object.assign(this.fields, Object.fromEntries(known));
    const { _meta: meta } = update;
    const data =
      valueAt(meta, 'terminal_output_delta', 'data') ?? valueAt(meta, 'terminal_output', 'data');
    if (typeof data === 'string') this.streamed.add(data);
    this.streamedExit ??= valueAt(meta, 'terminal_exit', 'exit_code');
  }

  get kind(): NonNullable<ToolCallUpdate['kind']> {
    return this.command === undefined ? (this.fields.kind ?? 'other') : 'execute';
  }

  get title(): string {
    return this.fields.title ?? this.fields.name ?? this.kind;
  }

  get input(): unknown {
    return this.fields.rawInput;
  }

  get failed(): boolean {
    return this.fields.status === 'failed';
  }

  /** The command line, without the `bash -lc` that an agent puts around it. */
  get command(): string | undefined {
    const given = valueAt(this.input, 'command') ?? valueAt(this.input, 'cmd');
    if (this.fields.kind && !['execute', 'other'].includes(this.fields.kind)) return undefined;
    const line = Array.isArray(given) ? given.map(String).map(shellQuote).join(' ') : given;
    if (typeof line !== 'string') return undefined;
    const [, quoted, bare] =
      /^(?:\/[\w/]+\/)?(?:ba|z)?sh -l?c (?:'([^']*)'|(\w+))$/.exec(line) ?? [];
    return quoted ?? bare ?? line;
  }

  /** It goes to our own server, which asks and records for itself. */
  get isBridged(): boolean {
    if (this.command !== undefined) return false;
    if (this.kind === 'execute') return valueAt(this.input, 'server') === BRIDGE;
    return (
      this.kind === 'other' && [this.title, this.fields.name].some((n) => BRIDGED.test(n ?? ''))
    );
  }

  get mayWrite(): boolean {
    const isHeld = this.permission === 'asking' || this.permission === 'denied';
    return !isHeld && !this.isBridged && !NEVER_WRITES.has(this.kind);
  }

  get diffs(): { path: string; oldText?: string | null; newText: string }[] {
    return this.fields.content?.filter((part) => part.type === 'diff') ?? [];
  }

  /** The files that it names, as the agent spells them. */
  get paths(): string[] {
    const named = [...(this.fields.locations ?? []), ...this.diffs].map(({ path }) => path);
    return [...new Set(named)];
  }

  /** It asks for some of a file's lines only. */
  get isPartial(): boolean {
    const keys = this.input instanceof Object ? Object.keys(this.input) : [];
    return keys.some((key) => /offset|limit|line|range/i.test(key));
  }

  get output(): string {
    const { content, rawOutput } = this.fields;
    const texts = content?.flatMap((part) =>
      part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
    );
    const raw = ['output', 'aggregated_output', 'stdout'].map((key) => valueAt(rawOutput, key));
    const candidates = [this.streamed.text(), ...raw, texts?.join('\n'), rawOutput];
    return candidates.find((text): text is string => typeof text === 'string' && text !== '') ?? '';
  }

  /** `completed` does not mean 0: some agents say it of any command that ran. */
  get exitCode(): number | null {
    const { rawOutput: raw } = this.fields;
    const codes = [
      valueAt(raw, 'exit_code'),
      valueAt(raw, 'exitCode'),
      valueAt(raw, 'metadata', 'exit'),
    ];
    return [this.streamedExit, ...codes].find((code) => typeof code === 'number') ?? null;
  }
}
