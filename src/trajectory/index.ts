export { fruitlessFlushes } from './fruitless';
export { currentAlarm } from './live';
export { nudgeFor } from './nudge';
export type { Alarm } from './step';
