// Local models print reasoning and tool calls as text when their server does not parse them.
import type { ToolCall, ToolSpec } from '../ledger/messages';
import { isRecord, parseJson } from '../support/json';

const OPEN = '<think>';
const CLOSE = '</think>';

/** The text without its leading reasoning, and the calls to any of `tools` that end it. */
export function readPrinted(
  printed: string,
  reasoning: string,
  tools: readonly ToolSpec[],
): { text: string; calls: ToolCall[] } {
  const { thought, answer } = splitThinking(printed);
  // Reasoning that was never closed swallows the calls that follow it.
  if (!answer.trim()) return { text: '', calls: taggedCalls(thought || reasoning, tools).calls };
  const calls = jsonCalls(answer.trim().replace(/^```(?:json)?\n([^]*)\n```$/, '$1'), tools);
  return calls.length > 0 ? { text: '', calls } : taggedCalls(answer, tools);
}

/** Passes streamed text on, except for a leading `<think>` block. */
export function hideThinking(show: (text: string) => void): (text: string) => void {
  let held: string | undefined = '';
  return (text) => {
    if (held !== undefined) {
      held += text;
      if (OPEN.startsWith(held.trimStart())) return;
      text = held.trimStart().startsWith(OPEN) ? splitThinking(held).answer : held;
      if (text) held = undefined;
    }
    if (text) show(text);
  };
}

function splitThinking(text: string): { thought: string; answer: string } {
  const opened = text.trimStart().startsWith(OPEN);
  // A chat template may supply the opener. A tag in mid-line, though, is only being talked about.
  const end = opened ? text.indexOf(CLOSE) : text.search(/<\/think>(\n|$)/);
  if (end < 0) return opened ? { thought: text, answer: '' } : { thought: '', answer: text };
  const thought = text.slice(0, end);
  if (!opened && thought.includes(OPEN)) return { thought: '', answer: text };
  return { thought, answer: text.slice(end + CLOSE.length).trimStart() };
}

const TAGGED =
  /(?:<tool_call>\s*)?<function=([\w-]+)>([^]*?)<\/function>(?:\s*<\/tool_call>)?|<tool_call>([^]*?)<\/tool_call>/g;

/** Only calls that end the text count. One with words after it is being quoted, not made. */
function taggedCalls(
  text: string,
  tools: readonly ToolSpec[],
): { text: string; calls: ToolCall[] } {
  const calls: ToolCall[] = [];
  for (const match of [...text.matchAll(TAGGED)].reverse()) {
    const [whole, name, parameters = '', json] = match;
    const found = json === undefined ? xmlCalls(name, parameters, tools) : jsonCalls(json, tools);
    if (found.length === 0 || text.slice(match.index + whole.length).trim()) break;
    calls.unshift(...found);
    text = text.slice(0, match.index).trimEnd();
  }
  return { text, calls };
}

function jsonCalls(json: string, tools: readonly ToolSpec[]): ToolCall[] {
  const values = [parseJson(json)].flat();
  const calls = values.filter(isRecord).flatMap((value) => {
    const tool = tools.find(({ name }) => name === value.name);
    const given = value.arguments ?? value.parameters;
    if (!tool || given === undefined) return [];
    const args = typeof given === 'string' ? given : JSON.stringify(given);
    return [{ id: '', name: tool.name, arguments: args }];
  });
  return calls.length === values.length ? calls : [];
}

const PARAMETER = /<parameter=([\w-]+)>\n?([^]*?)\n?<\/parameter>/g;

function xmlCalls(name: string | undefined, xml: string, tools: readonly ToolSpec[]): ToolCall[] {
  const tool = tools.find((each) => each.name === name);
  if (!tool) return [];
  const { properties } = tool.parameters;
  const args = [...xml.matchAll(PARAMETER)].map(([, key = '', value = '']) => {
    // XML has only text, so the schema tells the number 5 from a file that holds "5".
    const schema = isRecord(properties) ? properties[key] : undefined;
    const isText = isRecord(schema) && [schema.type].flat().includes('string');
    return [key, isText ? value : (parseJson(value) ?? value)];
  });
  return [{ id: '', name: tool.name, arguments: JSON.stringify(Object.fromEntries(args)) }];
}
