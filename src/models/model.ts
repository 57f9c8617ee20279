import type { Echo, Reply, ToolCall, ToolSpec, Usage } from '../ledger/messages';
import { UserError } from '../support/errors';

export interface Image {
  mediaType: string;
  base64: string;
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | { role: 'assistant'; text: string; calls: ToolCall[]; echo?: Echo }
  | { role: 'tool'; call: string; text: string };

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  signal: AbortSignal;
  /** For a call that the work can do without: one attempt, and at most this long a silence. */
  patienceMs?: number;
  onText?: (text: string) => void;
  /** An attempt failed and another follows. Text streamed so far is void. */
  onRetry?: (notice: string) => void;
  /** The request goes ahead without something that the user asked for. */
  onNotice?: (notice: string) => void;
  allowance?: Allowance;
}

/** Ties each attempt at a reply to the task's budget. Its counts are estimates. */
export interface Allowance {
  /** The tokens at which the next attempt's reply is cut off. */
  outputLimit(): number;
  isSpent(): boolean;
  /** What the whole reply streamed, its reasoning included. */
  onStreamed(outputTokens: number): void;
  /** An attempt streamed this much and then failed. Providers charge for it all the same. */
  onWasted(outputTokens: number, problem: string): void;
}

/** What one call costs, in US dollars. */
export type Pricing = (usage: Usage) => number | undefined;

export interface Model {
  /** As the user sees it. */
  readonly name: string;
  /** How much of its window one context may fill. */
  readonly contextTokens: number;
  /** The whole window, which may be larger. */
  readonly window?: number;
  readonly pricing?: Pricing;
  /** Which of its window and price are only guessed, in words for the user. */
  readonly guess?: string;
  /** Its replies say what they cost, so it needs no price. */
  readonly reportsCost?: boolean;
  /** Rejects with the signal's reason when aborted, and with a {@link ModelError} otherwise. */
  reply(request: ModelRequest): Promise<Reply>;
  /** Given by a model that holds a conversation itself, as an agent does. */
  startSession?(): ModelSession;
}

/** Answers one conversation's requests, each of which adds to the one before. */
export interface ModelSession extends Model {
  close(): Promise<void>;
}

export type ModelErrorCode =
  | 'model-unreachable'
  | 'model-auth'
  | 'model-quota'
  | 'model-timeout'
  | 'model-overflow'
  | 'model-failed';

export class ModelError extends UserError {
  constructor(
    override readonly code: ModelErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(code, message, options);
  }
}
