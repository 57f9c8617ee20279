// The view's one line to the extension, and the state that outlives the page.
import type { Action, Request } from './protocol';

const api = acquireVsCodeApi<{ draft: string }>();

export function send(request: Request): void {
  api.postMessage(request);
}

export function act(action: Action): void {
  send({ type: 'act', action });
}

export function savedDraft(): string {
  return api.getState()?.draft ?? '';
}

export function saveDraft(draft: string): void {
  api.setState({ draft });
}
