import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button } from './controls';

interface Props {
  label: string;
  initial?: string;
  /** Names the button. */
  verb: string;
  submit: (text: string) => void;
  /** For a form that the user opened. It takes the focus, and gives it back. */
  close?: () => void;
}

/** A few words of the user's, typed where they apply. */
export function WordsForm(props: Props): JSX.Element {
  const { label, initial = '', verb, close } = props;
  const [text, setText] = useState(initial);
  const input = useRef<HTMLTextAreaElement>(null);
  const opener = useRef(document.activeElement);
  useLayoutEffect(() => {
    if (!close) return;
    input.current?.focus();
    input.current?.setSelectionRange(initial.length, initial.length);
  }, []);

  const leave = (): void => {
    if (close && opener.current instanceof HTMLElement) opener.current.focus();
    close?.();
  };
  const isNew = text.trim() !== '' && text !== initial;
  const submit = (): void => {
    if (!isNew) return;
    leave();
    props.submit(text);
    setText('');
  };
  return (
    <div class="form">
      <textarea
        ref={input}
        aria-label={label}
        placeholder={label}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === 'Escape' && !event.isComposing) leave();
          if (!isSubmit(event)) return;
          event.preventDefault();
          submit();
        }}
      />
      <Button look="secondary" disabled={!isNew} onClick={submit}>
        {verb}
      </Button>
      {close && <Button icon="close" title="Cancel" onClick={leave} />}
    </div>
  );
}

/** Shift+Enter breaks the line, and an input method's Enter only picks a word. */
export function isSubmit({ key, shiftKey, isComposing }: KeyboardEvent): boolean {
  return key === 'Enter' && !shiftKey && !isComposing;
}
