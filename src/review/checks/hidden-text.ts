// Characters that make a line read one way to a person and another to a compiler or a model.
import { newSigns, type Check, type Remark } from './signs';
import type { Line, Source } from './source';

const FLAG_EMOJI = /\u{1F3F4}[\u{E0030}-\u{E007A}]{2,7}\u{E007F}/gu;
/** Tag characters spell ASCII invisibly, and runs of the others can encode anything. */
const SMUGGLED =
  /[\u{E0020}-\u{E007E}]|(?:\p{Variation_Selector}|\u200D|[\u200B\u200C\u2060-\u2064\uFEFF]){6}/u;
const REORDERS = /[\u202A\u202B\u202D\u202E\u2066-\u2068]/;
const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/;
const INVISIBLE_IN_NAME = /[\w$][\u200B-\u200D\u2060]|[\u3164\uFFA0]/;

export const hiddenText: Check = (change) =>
  newSigns(change, ({ text }) => /[^\s -~]|\uFEFF/.test(text), remarkOn);

function remarkOn({ text, bare }: Line, { role, language }: Source): Remark | undefined {
  const remark = (found: string, effect: string, isSure: boolean): Remark => {
    const point = found.codePointAt(0)?.toString(16).toUpperCase();
    const message = `This line has invisible characters (U+${point}) that ${effect}. Remove them, or write them as escapes.`;
    return { weight: isSure ? 'blocker' : 'hint', message };
  };
  const [smuggled] = SMUGGLED.exec(text.replace(FLAG_EMOJI, '')) ?? [];
  if (smuggled) return remark(smuggled, 'can carry a hidden message', true);
  if (!language) return undefined;
  const [control] = REORDERS.exec(text) ?? [];
  if (control && !RIGHT_TO_LEFT.test(text))
    return remark(control, 'change the order in which it is shown', role !== 'test');
  const [inName] = INVISIBLE_IN_NAME.exec(bare) ?? [];
  return inName ? remark(inName.slice(-1), 'make two names look alike', false) : undefined;
}
