export { commitSnapshot, reviewBase } from './commits';
export { leftOutAt, type Snapshot } from '../git/snapshot-format';
export { holdSnapshots, taskRef } from './holds';
export { WorkingFiles } from './capture/working-files';
