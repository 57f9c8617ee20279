import { useEffect, useReducer } from 'preact/hooks';
import { send } from './extension';
import type { Live, Row, Screen, Update } from './protocol';

export interface Model {
  screen?: Screen;
  rows: Row[];
  live: Live;
  /** A new object for each request to focus the composer. */
  compose?: { text?: string };
}

function apply(model: Model, update: Update): Model {
  switch (update.type) {
    case 'screen':
      return { ...model, screen: update.screen };
    case 'rows':
      return { ...model, rows: [...model.rows.slice(0, update.from), ...update.rows] };
    case 'live':
      return { ...model, live: update.live };
    case 'compose':
      return { ...model, compose: { text: update.text } };
  }
}

/** What the extension has sent so far. It sends nothing until the view says that it listens. */
export function useUpdates(): Model {
  const [model, dispatch] = useReducer(apply, {
    rows: [],
    live: { activity: '', text: '', output: '' },
  });
  useEffect(() => {
    const listener = (event: MessageEvent<Update>): void => dispatch(event.data);
    window.addEventListener('message', listener);
    send({ type: 'ready' });
    return () => window.removeEventListener('message', listener);
  }, []);
  return model;
}
