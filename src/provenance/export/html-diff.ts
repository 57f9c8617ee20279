// The report's diff, where each run of an agent's lines links to its requirement.
import { plural } from '../../support/text';
import { lineCounts } from '../steps';
import { markup, type Markup } from './markup';
import type { FileReport, Report, WrittenRange } from './report';

const LINES_SHOWN = 2000;
/** Beyond these, files start folded. */
const OPEN = { files: 20, lines: 300 };

const SIDES: Record<string, string> = { '+': 'added', '-': 'removed' };

export function diffSection({ change, authorship }: Report): Markup[] {
  // The ranges number the working files, which may have moved on.
  const written = authorship.snapshot === change.after ? authorship.files : [];
  const rangesByPath = new Map(written.map(({ path, ranges }) => [path, ranges]));
  return change.files.map((file, index) => {
    const { path, from, status, binary } = file;
    const rows = rowsOf(file, rangesByPath.get(path) ?? []);
    const open = index < OPEN.files && rows.length <= OPEN.lines && markup` open`;
    const rest = rows.length - LINES_SHOWN;
    const name = from === undefined ? path : `${from} → ${path}`;
    const size = binary ? 'binary' : lineCounts([file]);
    return markup`<details class="card file"${open}>
<summary><code>${name}</code> <span class="dim">${status}, ${size}</span></summary>
<table>${rows.slice(0, LINES_SHOWN)}${rest > 0 && heading(`and ${plural(rest, 'more line')}`)}</table>
</details>`;
  });
}

function rowsOf({ hunks }: FileReport, ranges: readonly WrittenRange[]): Markup[] {
  const starts = new Map(ranges.map((range) => [range.from, range]));
  return hunks.flatMap(({ header, lines, oldStart, newStart }) => {
    let [old, next] = [oldStart, newStart];
    const rows = lines.map((line) => {
      const sign = line.charAt(0);
      const range = sign === '-' ? undefined : starts.get(next);
      const cells = [
        markup`<td class="number">${sign !== '+' && old++}</td>`,
        markup`<td class="number">${sign !== '-' && next++}</td>`,
        markup`<td class="sign">${sign}</td>`,
        markup`<td class="code">${line.slice(1).replace(/\r$/, '')}</td>`,
        markup`<td class="why">${range && linksOf(range)}</td>`,
      ];
      return markup`<tr class="${SIDES[sign]}">${cells}</tr>\n`;
    });
    return [heading(header), ...rows];
  });
}

function linksOf({ requirements, entry }: WrittenRange): Markup {
  return markup`${requirements.map((id) => markup`<a href="#${id}">${id}</a> `)}${entry}`;
}

function heading(text: string): Markup {
  return markup`<tr class="hunk"><td colspan="5">${text}</td></tr>\n`;
}
