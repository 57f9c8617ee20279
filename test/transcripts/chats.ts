// Transcripts in the agents' formats. NARRATIVE marks what an agent said, and INJECTED what its
// client put in the user's name.
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempFolder } from '../support/repo';

/** Recorded from Codex 0.177 on a scripted model, less its own prompts and its bookkeeping. */
export const CODEX_RECORDING = fileURLToPath(new URL('codex-0.177.jsonl', import.meta.url));

export function writeLines(lines: object[], path = join(tempFolder(), 'chat.jsonl')) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  return path;
}

/** Written after public descriptions of Claude Code's format. */
export function claudeChat(cwd = '/project', sessionId = 'one', path?: string) {
  const file = writeLines([{ type: 'file-history-snapshot', snapshot: {} }], path);
  let count = 0;
  const line = (fields: object) => {
    const envelope = {
      parentUuid: count ? `u${count}` : null,
      uuid: `u${++count}`,
      sessionId,
      cwd,
    };
    writeLines([{ ...envelope, isSidechain: false, ...fields }], file);
    return envelope;
  };
  const user = (content: unknown, fields = {}) =>
    line({ type: 'user', message: { role: 'user', content }, ...fields });
  const tool = (name: string, input: object, content: unknown, is_error = false, fields = {}) => {
    const id = `toolu_${count}`;
    const blocks = [
      { type: 'thinking', thinking: 'NARRATIVE thought' },
      { type: 'text', text: 'NARRATIVE remark' },
      { type: 'tool_use', id, name, input },
    ];
    line({ type: 'assistant', message: { role: 'assistant', content: blocks } });
    user([{ type: 'tool_result', tool_use_id: id, content, is_error }], fields);
  };
  return { file, line, user, tool };
}
