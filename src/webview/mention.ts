// A mention is plain text in the user's words, so it needs no meaning beyond what a model reads.

export function mentionOf(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

/** What has been typed since an `@` that starts a word, up to the caret. */
export function typedMention(text: string, caret: number): string | undefined {
  return /(?<=^|[\s(])@([^\s@"]*)$/.exec(text.slice(0, caret))?.[1];
}
