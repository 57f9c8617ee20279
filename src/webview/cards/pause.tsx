// The cards that show while the task, or another agent's chat, waits for the user.
import type { ComponentChildren, JSX } from 'preact';
import { Button, Icon, Plain } from '../controls';
import { act, send } from '../extension';
import { FlushOptions } from './prompts';
import type { ChatNews, Pause, StuckChoice, TaskSummary } from '../protocol';
import { WordsForm } from '../words-form';

/** Like an approval, it never takes the focus. */
export function PauseCard(pause: Pause): JSX.Element {
  const take = (way: StuckChoice) => () => send({ type: 'go-on', pause: pause.id, way });
  if (pause.kind === 'log') return <EditingLog goOn={take('continue')} />;
  return (
    <Stuck
      agent="The agent"
      why={pause.why}
      flush={{ title: 'Go on from the decision log, in an empty context', onClick: take('flush') }}
      link={
        <Button look="link" onClick={() => act('showAttempts')}>
          Attempts
        </Button>
      }
    >
      <Button
        look="secondary"
        title="Try several branches and keep the best"
        onClick={take('fork')}
      >
        Fork
      </Button>
      <Button look="secondary" title="Go on in the same context" onClick={take('continue')}>
        Continue
      </Button>
      <Button look="secondary" onClick={take('stop')}>
        Stop
      </Button>
    </Stuck>
  );
}

export function AwaitingNotes(): JSX.Element {
  return (
    <section class="card paused" role="status" aria-label="Flush">
      <p class="line">
        <Icon name="notebook" />
        <strong>Waiting for the agent's last notes</strong>
        <Button
          look="link"
          title="Flush now, with the notes made so far"
          onClick={() => send({ type: 'skip-notes' })}
        >
          Skip
        </Button>
      </p>
    </section>
  );
}

interface StuckProps {
  agent: string;
  why: string;
  flush: { title: string; onClick: () => void };
  link?: JSX.Element;
  /** The buttons that follow Flush. */
  children?: ComponentChildren;
}

function Stuck({ agent, why, flush, link, children }: StuckProps): JSX.Element {
  return (
    <section class="card paused stuck" role="alert" aria-label="Stuck">
      <p class="line">
        <Icon name="warning" tone="warning" />
        <strong>{agent} seems stuck</strong>
        {link}
      </p>
      <p class="inset">
        <Plain text={why} />
      </p>
      <div class="buttons">
        <span class="split">
          <Button look="primary" {...flush}>
            Flush
          </Button>
          <FlushOptions look="primary" />
        </span>
        {children}
      </div>
    </section>
  );
}

/** Another agent's chat cannot be paused, so its card asks nothing. It goes once the user writes there. */
export function ChatCard(news: ChatNews): JSX.Element {
  if (news.kind === 'stuck') {
    const title = 'Write the decision log, from which the next chat starts';
    return (
      <Stuck agent={news.agent} why={news.why} flush={{ title, onClick: () => act('flush') }} />
    );
  }
  return (
    <section class="card paused" role="status" aria-label="Flushed">
      <p class="line">
        <Icon name="clear-all" />
        <strong>Flushed</strong>
        <Button look="link" onClick={() => act('openDecisionLog')}>
          Decision log
        </Button>
      </p>
      <p class="inset">
        Clear the chat in {news.agent}, or open a new one. It starts from the decision log, with
        nothing to paste.
      </p>
    </section>
  );
}

function EditingLog({ goOn }: { goOn: () => void }): JSX.Element {
  return (
    <section class="card paused" role="alert" aria-label="Decision log">
      <p class="line">
        <Icon name="notebook" />
        <strong>Edit the decision log</strong>
        <Button look="link" onClick={() => act('openDecisionLog')}>
          Open
        </Button>
      </p>
      <p class="inset">The next context starts from it when you continue.</p>
      <div class="buttons">
        <Button look="primary" onClick={goOn}>
          Continue
        </Button>
        <Button look="secondary" onClick={() => act('stop')}>
          Stop
        </Button>
      </div>
    </section>
  );
}

/** Follows the executor's last words, which stay in the feed once the card is gone. */
export function YourTurnCard({ waitsFor }: Required<Pick<TaskSummary, 'waitsFor'>>): JSX.Element {
  if (waitsFor === 'plan') return <Plan />;
  const isQuestion = waitsFor === 'question';
  return (
    <section class="card question" aria-label={isQuestion ? 'Question' : 'Reply'}>
      <p class="line" role="status">
        <Icon name={isQuestion ? 'question' : 'comment'} />
        <strong>
          {isQuestion ? 'The agent waits for your answer' : 'The agent waits for you'}
        </strong>
      </p>
      <WordsForm
        label={isQuestion ? 'Your answer' : 'Your reply'}
        verb={isQuestion ? 'Answer' : 'Reply'}
        submit={(text) => send({ type: 'say', text })}
      />
    </section>
  );
}

function Plan(): JSX.Element {
  return (
    <section class="card question" aria-label="Plan">
      <p class="line" role="status">
        <Icon name="checklist" />
        <strong>The plan waits for your approval</strong>
      </p>
      <p class="inset">
        Its items become requirements that the reviewer checks. To change it, write below.
      </p>
      <p class="inset links next">
        <Button look="primary" onClick={() => send({ type: 'approve-plan' })}>
          Approve Plan
        </Button>
      </p>
    </section>
  );
}
