import type { JSX } from 'preact';
import { Composer } from './composer';
import { Icon } from './controls';
import { Feed } from './feed';
import { ProblemLine, Question, Toolbar } from './prompts';
import { Requirements } from './requirements';
import { useUpdates } from './use-updates';
import { VerdictCard } from './verdict';
import { Obstacle, Welcome } from './welcome';

export function App(): JSX.Element | null {
  const { screen, rows, live, compose } = useUpdates();
  if (!screen) return null;
  if (screen.obstacle) return <Obstacle obstacle={screen.obstacle} />;
  const { task, notice, question, problem } = screen;
  return (
    <>
      {notice && (
        <p class="notice line" role="note">
          <Icon name="info" />
          <span>{notice}</span>
        </p>
      )}
      {task ? (
        <main key={task.id}>
          <Requirements requirements={task.requirements} />
          <Feed rows={rows} live={task.running ? live : undefined} waiting={Boolean(question)}>
            {task.verdict && <VerdictCard {...task.verdict} />}
            {task.pause && (
              <p class="line muted pause" role="status">
                <Icon name="debug-pause" />
                <span>{task.pause}</span>
              </p>
            )}
          </Feed>
        </main>
      ) : (
        <Welcome />
      )}
      <footer>
        {problem && <ProblemLine problem={problem} />}
        {question && <Question key={question.id} {...question} />}
        {task && <Toolbar actions={task.actions} />}
        <Composer task={task} model={screen.model} compose={compose} />
      </footer>
    </>
  );
}
