// Why an agent cannot go on, with the next step.
import { errnoOf, messageOf, UserError } from '../../support/errors';
import { oneLine } from '../../support/text';
import type { AcpAgent } from './agent';
import type { AgentProcess } from './process';

const AUTH_REQUIRED = '-32000';
const NEEDS_LOGIN = /authenticat|unauthori[sz]ed|not logged in|\/login|api key/i;
/** What sh and cmd.exe exit with for a command that they cannot find. */
const NOT_FOUND = new Set([127, 9009]);

export function failureOf(
  agent: AcpAgent,
  process: AgentProcess,
  error: unknown,
  hadStarted: boolean,
): UserError {
  const { name, command, preset } = agent;
  const { exitCode, signalCode } = process.child;
  const hasEnded = process.ended.aborted;
  const said = hasEnded ? process.lastWords() : oneLine(describe(error), 400);

  if (NOT_FOUND.has(exitCode ?? 0) || /is not recognized as an internal/.test(said)) {
    const next = preset
      ? `Install it with \`npm install -g ${preset.npm}\``
      : 'Install it, or correct the agent setting';
    return new UserError('agent-missing', `\`${command}\` was not found. ${next}, then resume.`);
  }
  if (errnoOf(error) === AUTH_REQUIRED || NEEDS_LOGIN.test(said)) {
    const next = preset ? `Run \`${preset.login}\`` : 'Log in with its own command';
    const message = `${name} needs you to log in (${said}). ${next} in a terminal, then resume.`;
    return new UserError('agent-auth', message);
  }
  const what = hasEnded ? `ended unexpectedly (${signalCode ?? `exit ${exitCode}`})` : 'failed';
  const why = said ? `: ${said.replace(/\.$/, '')}` : '';
  const next = hadStarted
    ? 'The work is kept: resume to go on'
    : `Check that \`${command}\` runs and speaks ACP, then resume`;
  return new UserError('agent-failed', `${name} ${what}${why}. ${next}.`);
}

export function silenceAtStart({ command }: AcpAgent, seconds: number): UserError {
  return new UserError(
    'agent-timeout',
    `\`${command}\` did not answer in ${seconds} s. Check that this command speaks ACP, or raise the model timeout, then resume.`,
  );
}

export function silence({ name }: AcpAgent, seconds: number): UserError {
  return new UserError(
    'agent-timeout',
    `${name} was silent for ${seconds} s, so it was stopped. The work is kept: resume to go on, or raise the model timeout.`,
  );
}

/** "Internal error" says nothing, and the cause is in the error's data. */
function describe(error: unknown): string {
  const data = error instanceof Error && 'data' in error ? error.data : undefined;
  const parts: unknown[] = data instanceof Object ? Object.values(data) : [data];
  const message = messageOf(error);
  const more = parts.filter((part) => typeof part === 'string' && !message.includes(part));
  return [message, ...more].join(': ');
}
