// Small exchanges that show whether a model can do an agent's work.
import { randomInt } from 'node:crypto';
import type { Reply } from '../ledger/messages';
import { isRecord, parseJson } from '../support/json';
import type { Message, Model } from './model';

const SYSTEM = 'You are being tested. Always answer by calling the confirm tool.';
const CONFIRM = {
  name: 'confirm',
  description: 'Confirms a code.',
  parameters: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
};
/** Any tokenizer makes at least one token of each of these words, and few make more. */
const FILLER = 'It is a day to go on as we do ';
const FILLER_WORDS = 10;

interface Exchange {
  reply: Reply;
  /** The reply is a call to the tool, with the code that was asked for. */
  confirmed: boolean;
}

export class Trial {
  private readonly history: Message[] = [];

  constructor(
    private readonly model: Model,
    private readonly signal: AbortSignal,
  ) {}

  firstCall(): Promise<Exchange> {
    return this.ask(this.history, (code) => ({ role: 'user', text: `Confirm the code ${code}.` }));
  }

  /** Many servers can make a call, and fail once they are sent its result. */
  nextCall({ text, calls, echo }: Reply): Promise<Exchange> {
    const made = calls.map(({ id }): Message => ({ role: 'tool', call: id, text: 'Confirmed.' }));
    this.history.push({ role: 'assistant', text, calls, echo }, ...made.slice(0, -1));
    return this.ask(this.history, (code) => ({
      role: 'tool',
      call: calls.at(-1)?.id ?? '',
      text: `Confirmed. Now confirm the code ${code}.`,
    }));
  }

  /** The code comes first, since a server that cuts a prompt drops its start. */
  longPrompt(tokens: number): Promise<Exchange> {
    const filler = FILLER.repeat(Math.ceil(tokens / FILLER_WORDS));
    return this.ask([], (code) => ({
      role: 'user',
      text: `The code is ${code}.\n\n${filler}\n\nConfirm the code from the start of this message.`,
    }));
  }

  private async ask(messages: Message[], asking: (code: string) => Message): Promise<Exchange> {
    const code = String(randomInt(10_000, 100_000));
    messages.push(asking(code));
    const { signal } = this;
    const reply = await this.model.reply({ system: SYSTEM, messages, tools: [CONFIRM], signal });
    const confirmed = reply.calls.some((call) => {
      const args = parseJson(call.arguments);
      return call.name === CONFIRM.name && isRecord(args) && String(args.code) === code;
    });
    return { reply, confirmed };
  }
}
