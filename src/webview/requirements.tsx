import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Button, Icon, Plain } from './controls';
import { send } from './extension';
import type { Tone } from '../page/model';
import type { TaskSummary } from './protocol';
import { WordsForm } from './words-form';

type Requirement = TaskSummary['requirements'][number];

const LOOKS: Record<Requirement['status'], { name: string; label: string; tone?: Tone }> = {
  open: { name: 'circle-large', label: 'Open' },
  claimed: { name: 'pass', label: 'Done, says the agent. Not yet reviewed' },
  met: { name: 'pass-filled', label: 'Met', tone: 'good' },
  unmet: { name: 'error', label: 'Unmet', tone: 'bad' },
  unclear: { name: 'question', label: 'Unclear', tone: 'warning' },
  superseded: { name: 'circle-slash', label: 'Superseded by your later words' },
  steering: { name: 'comment', label: 'Kept, but not graded' },
  background: { name: 'note', label: 'Background: kept, but not graded' },
};

const UNGRADED: Requirement['status'][] = ['superseded', 'steering', 'background'];

interface Props extends TaskSummary {
  listed: boolean;
  setListed: (listed: boolean) => void;
}

export function Requirements({ requirements, verdict, listed, setListed }: Props): JSX.Element {
  const [adding, setAdding] = useState(false);
  const heading = useRef<HTMLButtonElement>(null);
  const graded = requirements.filter(({ status }) => !UNGRADED.includes(status));
  const met = graded.filter(({ status }) => status === 'met');
  const isJudged = graded.some(({ status }) => status !== 'open' && status !== 'claimed');
  const count = isJudged ? (
    <>
      {met.length} of {graded.length}
      <span> met{verdict?.stale && ', stale'}</span>
    </>
  ) : (
    graded.length
  );
  const add = (): void => {
    setListed(true);
    setAdding(true);
  };
  const withdraw = (withdraws: string, text: string): void => {
    // The row is about to lose its buttons.
    heading.current?.focus();
    send({ type: 'amend', text, withdraws });
  };
  return (
    <div class={verdict?.stale ? 'requirements stale' : 'requirements'}>
      <div class="head">
        <button
          ref={heading}
          type="button"
          class="line"
          aria-expanded={listed}
          onClick={() => setListed(!listed)}
        >
          <Icon name={listed ? 'chevron-down' : 'chevron-right'} />
          <span class="heading">Requirements</span>
          <span class="muted title">{requirements.length > 0 ? count : 'none given'}</span>
        </button>
        <Button icon="add" title="Add a Requirement" onClick={add} />
      </div>
      {listed && requirements.length > 0 && (
        <ul aria-label="Requirements" tabIndex={0}>
          {requirements.map((each) => (
            <Item key={each.id} {...each} replace={(text) => withdraw(each.id, text)} />
          ))}
        </ul>
      )}
      {adding && (
        <WordsForm
          label="New requirement"
          verb="Add"
          submit={(text) => send({ type: 'amend', text })}
          close={() => setAdding(false)}
        />
      )}
    </div>
  );
}

/** How much of a requirement its buttons' names quote. */
const NAME_LENGTH = 40;

function Item(props: Requirement & { replace: (text: string) => void }): JSX.Element {
  const { text, status, withdrawn, replace } = props;
  const [rewording, setRewording] = useState(false);
  const name = `“${text.length > NAME_LENGTH ? `${text.slice(0, NAME_LENGTH)}…` : text}”`;
  return (
    <li>
      <div class={`line ${status}`}>
        <Icon {...LOOKS[status]} {...(withdrawn && { label: 'You withdrew or reworded it' })} />
        <span class="words" title={text}>
          <Plain text={text} />
        </span>
        {!withdrawn && (
          <span class="actions">
            <Button icon="edit" title={`Reword ${name}`} onClick={() => setRewording(true)} />
            <Button icon="trash" title={`Withdraw ${name}`} onClick={() => replace('')} />
          </span>
        )}
      </div>
      {rewording && (
        <WordsForm
          label={`New words for ${name}`}
          initial={text}
          verb="Save"
          submit={replace}
          close={() => setRewording(false)}
        />
      )}
    </li>
  );
}
