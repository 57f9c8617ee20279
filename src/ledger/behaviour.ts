// What running the same scripts on the base and on the change showed.
import * as z from 'zod';

/** A script of the tester's. It prints one line a case, `name: result`. */
export const Script = z.object({
  path: z.string(),
  content: z.string(),
  /** Runs it, from the repository's root. */
  command: z.string(),
  /** What the base takes instead, where code was moved or renamed. */
  baseContent: z.string().optional(),
  basePath: z.string().optional(),
  baseCommand: z.string().optional(),
});
export type Script = z.infer<typeof Script>;

/** A case whose result on the change is repeatably not its result on the base. */
export const Difference = z.object({
  /** `D1`, `D2`…, within one review. A finding names them in its `differences`. */
  id: z.string(),
  case: z.string(),
  base: z.string(),
  change: z.string(),
  /** The index in `scripts` of the script that printed it. */
  script: z.number(),
  /** What the tester makes of it, and the changed file that the tester holds to be the cause. */
  claim: z.string().optional(),
  path: z.string().optional(),
  /** The reviewer's answer. Missing where it gave none. */
  ruling: z.enum(['asked', 'harmless', 'regression']).optional(),
  /** For `harmless` and `regression`: the reviewer's own sentence. */
  why: z.string().optional(),
  /** For `asked`: the user's words, verified by code. */
  excuse: z.object({ requirement: z.string(), quote: z.string() }).optional(),
});
export type Difference = z.infer<typeof Difference>;

export const Behaviour = z.object({
  /** The cases that have a result on both sides: those that were the same, and those that differ. */
  compared: z.number(),
  differences: z.array(Difference),
  /** The requirements' own examples that give the same result on both sides. */
  examples: z.array(z.object({ case: z.string(), result: z.string() })),
  /** The changed lines that the scripts ran, and those that they missed. A file that could not be measured is left out. */
  reached: z.array(
    z.object({
      path: z.string(),
      lines: z.array(z.number()),
      missed: z.array(z.number()).optional(),
    }),
  ),
  /** The changed functions that the scripts ran, and whether a difference is put down to each. */
  functions: z.array(z.object({ path: z.string(), name: z.string(), differs: z.boolean() })),
  scripts: z.array(Script),
});
export type Behaviour = z.infer<typeof Behaviour>;

export function describeDifference({ case: name, base, change }: Difference): string {
  return `${name} gave ${base} and now gives ${change}`;
}
