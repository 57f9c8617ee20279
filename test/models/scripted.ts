// Connects the real model layer to a scripted server, which closes when the test ends.
import { onTestFinished } from 'vitest';
import { connectModel, type Endpoint } from '../../src/models/connect';
import { ModelError, type ModelRequest } from '../../src/models/model';
import {
  type ScriptedReply,
  sendEvents,
  startModelServer,
  type Step,
} from '../support/model-server';

export const APIS = ['chat', 'responses'] as const;

export const TOOLS = [
  { name: 'finish', description: 'Ends the work.', parameters: { type: 'object' } },
  {
    name: 'write',
    description: 'Writes a file.',
    parameters: {
      type: 'object',
      properties: { content: { type: 'string' }, line: { type: 'integer' } },
    },
  },
];

export function requestWith(overrides: Partial<ModelRequest> = {}): ModelRequest {
  return {
    system: 'Be brief.',
    messages: [{ role: 'user', text: 'Hello' }],
    tools: TOOLS,
    signal: new AbortController().signal,
    ...overrides,
  };
}

export async function scripted(steps: Step[], overrides: Partial<Endpoint> = {}) {
  const server = await startModelServer({ executor: steps });
  onTestFinished(() => server.close());
  const endpoint = {
    model: 'scripted',
    baseUrl: server.url,
    timeoutSeconds: 60,
    keyHint: 'Set the key.',
    ...overrides,
  };
  const model = connectModel(endpoint);
  const ask = (request?: Partial<ModelRequest>) => model.reply(requestWith(request));
  return { server, endpoint, ask, host: new URL(server.url).host };
}

/** A reply of exactly these events. */
export function streamOf(...events: object[]): ScriptedReply {
  return {
    raw(response) {
      sendEvents(response, events);
      response.end();
    },
  };
}

export function chunk(delta: object, finish_reason?: string) {
  return { choices: [{ delta, finish_reason }] };
}

export async function failureOf(reply: Promise<unknown>): Promise<ModelError> {
  const outcome = await reply.catch((error: unknown) => error);
  if (outcome instanceof ModelError) return outcome;
  throw new Error('Expected a ModelError.', { cause: outcome });
}
