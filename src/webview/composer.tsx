import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Button } from './controls';
import { act, savedDraft, saveDraft, send } from './extension';
import type { TaskSummary } from './protocol';

interface Props {
  task?: TaskSummary;
  model?: string;
  compose?: { text?: string };
}

export function Composer({ task, model, compose }: Props): JSX.Element {
  const [draft, setDraft] = useState(savedDraft);
  const input = useRef<HTMLTextAreaElement>(null);
  useEffect(() => saveDraft(draft), [draft]);
  useEffect(() => {
    if (!compose) return;
    setDraft((typed) => [compose.text, typed].filter(Boolean).join('\n\n'));
    input.current?.focus();
  }, [compose]);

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
          <i class="codicon codicon-chevron-down" aria-hidden="true" />
        </Button>
        <Button icon="send" title="Send (Enter)" disabled={!draft.trim()} onClick={submit} />
      </div>
    </div>
  );
}

function promptFor(task?: TaskSummary): string {
  if (!task) return 'Describe a task';
  return task.running ? 'Add to the running task' : 'Continue this task';
}
