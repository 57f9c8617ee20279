import type { JSX, RefObject } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { Icon } from './controls';
import { send } from './extension';
import { Markdown } from './markdown';
import { moveFocus } from './move-focus';
import type { Live, Row, TaskSummary } from './protocol';
import { VerdictCard } from './verdict';

interface Props {
  task: TaskSummary;
  rows: Row[];
  live: Live;
  /** The work waits for the user. */
  waiting: boolean;
}

export function Feed({ task, rows, live, waiting }: Props): JSX.Element {
  const { running, interrupted, question, verdict } = task;
  const frame = useFollowing(rows.findLast(({ kind }) => kind === 'user')?.seq);
  // Streaming text redraws the feed many times a second. The rows need not follow.
  const items = useMemo(() => rows.map((row) => <RowItem key={row.seq} row={row} />), [rows]);
  return (
    <div class="feed" ref={frame}>
      <div>
        <ol aria-label="Steps" onKeyDown={(event) => moveFocus(event, 'button.line')}>
          {items.map((item) =>
            verdict && verdict.seq === item.key ? (
              <li key="verdict">
                <VerdictCard {...verdict} running={running} />
              </li>
            ) : (
              item
            ),
          )}
        </ol>
        {running && <LiveStep live={live} waiting={waiting} />}
        {interrupted && (
          <p class="line muted pause" role="status">
            <Icon name="debug-pause" />
            <span>Interrupted. Its work so far is kept.</span>
          </p>
        )}
        {question && (
          <section class="card line" aria-label="Question">
            <Icon name="question" />
            <Markdown text={question} />
          </section>
        )}
      </div>
    </div>
  );
}

function RowItem({ row }: { row: Row }): JSX.Element {
  if ('text' in row) {
    return (
      <li class={row.kind}>{row.kind === 'user' ? row.text : <Markdown text={row.text} />}</li>
    );
  }
  return (
    <li class={row.kind}>
      <button
        type="button"
        class="line"
        title={[row.title, row.detail].filter(Boolean).join('\n')}
        onClick={() => send({ type: 'open-step', seq: row.seq })}
      >
        <Icon name={row.icon} tone={row.tone} />
        <span class="title">{row.title}</span>
        {row.detail && <span class="detail">{row.detail}</span>}
      </button>
    </li>
  );
}

function LiveStep({ live, waiting }: { live: Live; waiting: boolean }): JSX.Element {
  return (
    <div class="live">
      {live.text && (
        <div class="model">
          <Markdown text={live.text} />
        </div>
      )}
      <p class="line muted" role="status">
        <Icon name={waiting ? 'bell' : 'loading'} />
        <span class="title">{waiting ? 'Waiting for you' : live.activity || 'Working'}</span>
      </p>
      {live.output && (
        <div class="output" role="log" aria-label="Command output" aria-live="off">
          <pre>{live.output}</pre>
        </div>
      )}
    </div>
  );
}

/** Keeps the end in sight as the feed grows, unless the user has scrolled up since they last spoke. */
function useFollowing(lastWords?: number): RefObject<HTMLDivElement> {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const frame = ref.current;
    if (!frame?.firstElementChild) return undefined;
    let following = true;
    let top = 0;
    frame.onscroll = () => {
      const atEnd = frame.scrollHeight - frame.scrollTop - frame.clientHeight < 24;
      // The feed may have grown since the scroll, so only a move upwards stops the following.
      following = atEnd || (following && frame.scrollTop >= top);
      top = frame.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (following) frame.scrollTop = frame.scrollHeight;
      top = frame.scrollTop;
    });
    observer.observe(frame);
    observer.observe(frame.firstElementChild);
    return () => observer.disconnect();
  }, [lastWords]);
  return ref;
}
