// HTML in which a string is always text. Only a template can make markup.
import { inert } from '../../support/text';

export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | null | undefined | readonly Part[];

export function markup(template: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(String.raw({ raw: template }, ...parts.map(sourceOf)));
}

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (part === false || part === null || part === undefined) return '';
  if (typeof part === 'object') return part.map(sourceOf).join('');
  return inert(String(part)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
