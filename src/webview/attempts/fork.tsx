import type { JSX } from 'preact';
import { Button, Icon } from '../controls';
import { send } from '../extension';
import { Glyph } from './marks';
import type { BranchRow, ForkSummary } from './protocol';
import { formatValue, ScoreChart, shapeOf } from './score-chart';

export function Fork(fork: ForkSummary): JSX.Element {
  const { title, outcome, scoreCommand, rows } = fork;
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <p class="muted">
        <span role="status">{outcome}</span>
        {scoreCommand && (
          <>
            {' '}
            Scored by <code>{scoreCommand}</code>
          </>
        )}
      </p>
      {rows.length > 0 && (
        <div class="pair">
          {rows.some(({ trunk, value }) => !trunk && value !== undefined) && (
            <ScoreChart {...fork} />
          )}
          <table aria-label="Branches">
            <thead>
              <tr>
                <th>Branch</th>
                <th class="number">{scoreCommand ? 'Score' : 'Tests passed'}</th>
                <th>Verdict</th>
                <th class="number">Spend</th>
                <th aria-label="Actions" />
              </tr>
            </thead>
            {rows.map((row) => (
              <Branch key={row.id} {...row} />
            ))}
          </table>
        </div>
      )}
    </section>
  );
}

function Branch(row: BranchRow): JSX.Element {
  const { id, entry, name, standing, verdict, disqualified } = row;
  return (
    <tbody aria-label={name}>
      <tr>
        <th scope="row">
          <Glyph shape={shapeOf(row)} ringed={row.won} /> {name}
        </th>
        <td class="number">{formatValue(row.value)}</td>
        <td>
          {verdict && (
            <span class="line">
              <Icon name={verdict.icon} tone={verdict.tone} />
              {verdict.title}
            </span>
          )}
        </td>
        <td class="number">{row.spendText}</td>
        <td>
          <span class="links">
            {standing && <span class="muted">{standing}</span>}
            {row.adoptable && (
              <Button look="link" onClick={() => send({ type: 'adopt', branch: id })}>
                Adopt
              </Button>
            )}
            {row.changed && (
              <Button look="link" onClick={() => send({ type: 'open-branch', entry })}>
                Open Diff
              </Button>
            )}
          </span>
        </td>
      </tr>
      {disqualified && (
        <tr>
          <td class="inset muted" colSpan={5}>
            {disqualified}
          </td>
        </tr>
      )}
    </tbody>
  );
}
