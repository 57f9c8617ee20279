import * as z from 'zod';
import { parseJson } from '../../support/json';

const table = z.record(z.string(), z.string()).optional().catch(undefined);

const Manifest = z.looseObject({
  name: z.string().optional().catch(undefined),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  packageManager: z.string().optional().catch(undefined),
});
export type Manifest = z.infer<typeof Manifest>;

/** A package.json, or `undefined` when it is missing or broken. */
export function parseManifest(text: string | undefined): Manifest | undefined {
  return Manifest.safeParse(parseJson(text?.replace(/^\uFEFF/, ''))).data;
}

/** What `npm init` leaves in place of a test script. */
export const PLACEHOLDER = /Error: no test specified/;
