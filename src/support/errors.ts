/** A problem that the user can fix. Its message is one line: the cause, then the next step. */
export class UserError extends Error {
  constructor(
    /** A stable name for scripts, such as `no-repository`. */
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's name for an error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** For `.catch()`: a missing file becomes `undefined`, and any other failure stays one. */
export function ifMissing(error: unknown): undefined {
  if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return undefined;
  throw error;
}

export function diskFull(): UserError {
  return new UserError(
    'disk-full',
    'The disk is full. Nothing on record is lost: free some space, as with `unprimed clean`, then resume.',
  );
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EFBIG', 'disk-full'].includes(errnoOf(error) ?? '');
}

/** Turns a full disk into an error for the user, since any write can meet one. Others stay as they are. */
export function explained(error: unknown): unknown {
  return isDiskFull(error) ? diskFull() : error;
}
