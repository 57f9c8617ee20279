// A module of its own, so that undici is read only when a request is made.
import { Agent, fetch, type RequestInit, type Response } from 'undici';

// By default undici gives up after five silent minutes, whatever the user's timeout.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, autoSelectFamily: true });

export function patientFetch(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, { ...init, dispatcher });
}
