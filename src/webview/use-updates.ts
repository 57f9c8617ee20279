import { useEffect, useReducer } from 'preact/hooks';
import { listen } from './extension';
import type { Live, Row, Screen, Update } from './protocol';

export interface Model {
  screen?: Screen;
  rows: Row[];
  live: Live;
  /** A new object each time that words come back. */
  unsent?: { text: string };
}

function apply(model: Model, update: Update): Model {
  switch (update.type) {
    case 'screen': {
      const { screen, keep, rows } = update;
      const same = keep === model.rows.length && rows.length === 0;
      return {
        ...model,
        screen,
        rows: same ? model.rows : [...model.rows.slice(0, keep), ...rows],
      };
    }
    case 'live':
      return { ...model, live: update.live };
    case 'unsent':
      return { ...model, unsent: update };
  }
}

/** What the extension has sent so far. */
export function useUpdates(): Model {
  const [model, dispatch] = useReducer(apply, {
    rows: [],
    live: { activity: '', text: '', output: '' },
  });
  useEffect(() => listen(dispatch), []);
  return model;
}
