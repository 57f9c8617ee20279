import type { JSX } from 'preact';
import { send } from '../extension';
import { axisFor, FRAME } from './geometry';
import { type Mark, Marks, type Shape } from './marks';
import type { BranchRow, ForkSummary } from './protocol';

const HEIGHT = 230;
const PLOT = { left: 58, right: FRAME.width - 24, top: 36, bottom: HEIGHT - 42 };

const full = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 10 });
const compact = new Intl.NumberFormat('en-US', {
  notation: 'compact',
  maximumSignificantDigits: 6,
});

export function formatValue(value: number | undefined): string {
  return value === undefined ? 'none' : full.format(value);
}

export function shapeOf({ trunk, disqualified }: BranchRow): Shape {
  if (disqualified) return 'disqualified';
  return trunk ? 'context' : 'branch';
}

export function ScoreChart({ rows, axes }: ForkSummary): JSX.Element {
  const plotted = rows.flatMap((row) =>
    row.value === undefined ? [] : { ...row, value: row.value },
  );
  const across = axisFor([0, ...plotted.map(({ spend }) => spend)], PLOT.left, PLOT.right);
  const up = axisFor(
    plotted.map(({ value }) => value),
    PLOT.bottom,
    PLOT.top,
  );
  const trunk = plotted.find((row) => row.trunk);
  const marks = plotted.map((row): Mark => ({
    x: across.place(row.spend),
    y: up.place(row.value),
    shape: shapeOf(row),
    label: row.name,
    description: `${row.name}: ${formatValue(row.value)} for ${row.spendText}`,
    ringed: row.won,
    open: () => send({ type: 'open-branch', entry: row.entry }),
  }));
  return (
    <figure>
      <svg
        viewBox={`0 0 ${FRAME.width} ${HEIGHT}`}
        role="group"
        aria-label={`${axes.value} against spend`}
      >
        <g aria-hidden="true">
          <text class="start" x="10" y="15">
            {axes.value}
          </text>
          {up.ticks.map((tick) => (
            <g key={tick} transform={`translate(0 ${up.place(tick)})`}>
              <path class="grid" d={`M ${PLOT.left} 0 H ${PLOT.right}`} />
              <text class="end" x={PLOT.left - 12}>
                {compact.format(tick)}
              </text>
            </g>
          ))}
          {across.ticks.map((tick) => (
            <text key={tick} x={across.place(tick)} y={PLOT.bottom + 16}>
              {compact.format(tick)}
            </text>
          ))}
          <text x={(PLOT.left + PLOT.right) / 2} y={HEIGHT - 11}>
            {axes.spend}
          </text>
          {trunk && (
            <path
              class="axis dashed"
              d={`M ${PLOT.left} ${up.place(trunk.value)} H ${PLOT.right}`}
            />
          )}
        </g>
        <Marks marks={marks} />
      </svg>
    </figure>
  );
}
