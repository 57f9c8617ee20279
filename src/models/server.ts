import { ModelError } from './model';

/** Where requests go, and what errors about it may say. */
export interface Server {
  url: URL;
  apiKey?: string;
  /** The next step when the key is refused. */
  keyHint: string;
}

export function serverAt(baseUrl: string, apiKey: string | undefined, keyHint: string): Server {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  // The address is not quoted back, since a key may have been pasted into it.
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new ModelError(
      'model-unreachable',
      'The base URL is not a plain HTTP address. Give one such as http://localhost:11434/v1.',
    );
  }
  return { url, apiKey: apiKey?.trim() || undefined, keyHint };
}
