/** Documents whose text derives from a task's records. */
export const SCHEME = 'unprimed';

/** Documents whose text only this window holds. */
export const HELD = 'unprimed-held';
