import { toAgentTrace } from './agent-trace';
import { toHtml } from './html';
import { toPullRequest } from './pull-request';
import type { Report } from './report';

export const EXPORTS = {
  markdown: toPullRequest,
  html: toHtml,
  json: toJson,
  'agent-trace': (report: Report): string => toJson(toAgentTrace(report)),
} satisfies Record<string, (report: Report) => string>;

export type ExportFormat = keyof typeof EXPORTS;

export function toJson(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}
