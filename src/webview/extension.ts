// A page's one line to the extension, and the state that outlives the page.
import type { AttemptsRequest } from './attempts/protocol';
import type { Action, Request } from './protocol';

const api = acquireVsCodeApi<{ draft: string }>();

export function send(request: Request | AttemptsRequest): void {
  api.postMessage(request);
}

/** The extension sends nothing until the page says that it listens. Returns the way to stop. */
export function listen(hear: (message: never) => void): () => void {
  const listener = (event: MessageEvent): void => hear(event.data as never);
  window.addEventListener('message', listener);
  send({ type: 'ready' });
  return () => window.removeEventListener('message', listener);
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
