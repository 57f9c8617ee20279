import type { Verdict } from '../ledger/review';
import type { Tone } from './protocol';

/** How a verdict looks, in the task view and in the status bar alike. */
export const VERDICTS: Record<Verdict, { icon: string; title: string; tone: Tone }> = {
  accept: { icon: 'pass-filled', title: 'Accepted', tone: 'good' },
  revise: { icon: 'error', title: 'Needs revision', tone: 'bad' },
  'needs-human': { icon: 'warning', title: 'Needs you', tone: 'warning' },
};
