import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Button, Icon } from './controls';
import { act, savedDraft, saveDraft, send } from './extension';
import type { TaskSummary } from './protocol';

interface Props {
  task?: TaskSummary;
  model?: string;
  unsent?: { text: string };
}

export function Composer({ task, model, unsent }: Props): JSX.Element {
  const [draft, setDraft] = useState(savedDraft);
  const input = useRef<HTMLTextAreaElement>(null);
  useEffect(() => saveDraft(draft), [draft]);
  useEffect(() => {
    if (unsent) setDraft((typed) => [unsent.text, typed].filter(Boolean).join('\n\n'));
  }, [unsent]);
  useEffect(() => {
    // When a command focuses the view, the user can type at once.
    const focus = (): void => {
      if (document.activeElement === document.body) input.current?.focus();
    };
    if (document.hasFocus()) focus();
    window.addEventListener('focus', focus);
    return () => window.removeEventListener('focus', focus);
  }, []);

  const submit = (): void => {
    if (!draft.trim()) return;
    send({ type: 'say', text: draft });
    setDraft('');
  };
  const prompt = promptFor(task);
  return (
    <div class="composer">
      <textarea
        ref={input}
        aria-label={prompt}
        placeholder={prompt}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
          event.preventDefault();
          submit();
        }}
      />
      <div class="toolbar">
        <Button title="Select the model" onClick={() => act('selectModel')}>
          <span class="title">{model ?? 'Select model'}</span>
          <Icon name="chevron-down" />
        </Button>
        <Button icon="send" title="Send (Enter)" disabled={!draft.trim()} onClick={submit} />
      </div>
      {task?.spend && <div class="spend">{task.spend}</div>}
    </div>
  );
}

function promptFor(task?: TaskSummary): string {
  if (!task) return 'Describe a task';
  if (task.question) return 'Answer the question';
  return task.running ? 'Add to the running task' : 'Continue this task';
}
