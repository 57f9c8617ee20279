import type { JSX } from 'preact';
import { Icon, Plain } from './controls';
import type { TaskSummary, Tone } from './protocol';

type Requirement = TaskSummary['requirements'][number];

const LOOKS: Record<Requirement['status'], { name: string; label: string; tone?: Tone }> = {
  open: { name: 'circle-large', label: 'Open' },
  claimed: { name: 'pass', label: 'Done, says the executor. Not yet reviewed' },
  met: { name: 'pass-filled', label: 'Met', tone: 'good' },
  unmet: { name: 'error', label: 'Unmet', tone: 'bad' },
  unclear: { name: 'question', label: 'Unclear', tone: 'warning' },
  superseded: { name: 'circle-slash', label: 'Superseded by your later words' },
  steering: { name: 'comment', label: 'Kept, but not graded' },
};

export function Requirements({ requirements, verdict }: TaskSummary): JSX.Element | null {
  if (requirements.length === 0) return null;
  const graded = requirements.filter(({ status }) => !['superseded', 'steering'].includes(status));
  const met = graded.filter(({ status }) => status === 'met');
  return (
    <details class={verdict?.stale ? 'requirements stale' : 'requirements'} open>
      <summary class="line">
        <Icon name="chevron-right" />
        <span class="heading">Requirements</span>
        <span class="muted">
          {met.length} of {graded.length} met{verdict?.stale && ', stale'}
        </span>
      </summary>
      <ul aria-label="Requirements" tabIndex={0}>
        {requirements.map(({ id, text, status }) => (
          <li key={id} class={`line ${status}`}>
            <Icon {...LOOKS[status]} />
            <span class="words" title={text}>
              <Plain text={text} />
            </span>
            <span class="id">{id}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
