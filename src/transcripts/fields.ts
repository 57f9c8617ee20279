// Neither format is a stable interface, so a field of an unexpected shape counts as missing.
import { relative } from 'node:path';
import * as z from 'zod';

export function maybe<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

export const text = maybe(z.string());
export const flag = maybe(z.boolean());

const Texts = z.array(z.object({ text }));

/** A message's or a result's content, which is a text or a list of blocks. */
export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return Texts.safeParse(content).data?.flatMap((block) => block.text ?? []) ?? [];
}

/** From the agent's folder, where the path is inside it. */
export function shortPath(path: string, folder: string | undefined): string {
  return folder && path.startsWith(folder) ? relative(folder, path).replaceAll('\\', '/') : path;
}

/** Our own tools only repeat what is on the record already, or what the agent claimed. */
export function isOurServer(name: string): boolean {
  return /unprimed/i.test(name);
}
