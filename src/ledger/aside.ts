// The part of a change to the working files that snapshots cannot hold.
import { sep } from 'node:path';
import * as z from 'zod';

/** Undo writes to these paths, and a ledger may have come from elsewhere in a bundle. */
const Path = z.string().refine((path) =>
  path
    .replaceAll(sep, '/')
    .split('/')
    .every((part) => !/^(\.\.|\.git)$/i.test(part)),
);
const Permissions = z.number().int().min(0).max(0o7777);

export const KeptFile = z.object({
  /** The name of the file's copy, which is kept beside the ledger. */
  name: z.string().regex(/^\w+$/),
  mode: z.string(),
  permissions: Permissions.optional(),
});
export type KeptFile = z.infer<typeof KeptFile>;

/** Either side is missing where there was no file. */
export const IgnoredChange = z.object({
  path: Path,
  old: KeptFile.optional(),
  next: KeptFile.optional(),
});
export type IgnoredChange = z.infer<typeof IgnoredChange>;

export const Aside = z.object({
  ignored: z.array(IgnoredChange).optional(),
  /** Git records only whether a file is executable. `next` is missing for a file that went. */
  permissions: z
    .array(z.object({ path: Path, old: Permissions, next: Permissions.optional() }))
    .optional(),
});
export type Aside = z.infer<typeof Aside>;

/** `undefined` when there is nothing to record. */
export function asideOf({ ignored = [], permissions = [] }: Aside): Aside | undefined {
  if (ignored.length + permissions.length === 0) return undefined;
  return { ...(ignored.length > 0 && { ignored }), ...(permissions.length > 0 && { permissions }) };
}
