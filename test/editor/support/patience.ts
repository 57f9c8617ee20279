/** How long one wait may take, in milliseconds. It only ends a hang, even on a crowded machine. */
export const PATIENCE = 150_000;
