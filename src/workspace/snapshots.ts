export { commitSnapshot, reviewBase } from './snapshot-commits';
export type { Snapshot } from './snapshot-format';
export { holdSnapshots } from './snapshot-holds';
export { WorkingFiles } from './snapshot-working';
