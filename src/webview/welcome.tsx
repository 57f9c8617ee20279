import type { JSX } from 'preact';
import { Button, Plain } from './controls';
import { act } from './extension';
import type { Problem } from './protocol';

export function Welcome(): JSX.Element {
  return (
    <main class="welcome">
      <p>
        Say what should change. An agent does the work, your tests run, and a reviewer that has seen
        none of the conversation judges the result.
      </p>
      <p class="muted">Each paragraph or list item becomes a requirement, word for word.</p>
      <Button look="secondary" onClick={() => act('reviewChanges')}>
        Review Changes
      </Button>
      <SampleButton />
    </main>
  );
}

export function Obstacle({ obstacle: { message, remedy } }: { obstacle: Problem }): JSX.Element {
  return (
    <main class="welcome">
      <p role="alert">
        <Plain text={message} />
      </p>
      {remedy && (
        <Button look="primary" onClick={() => act(remedy.action)}>
          {remedy.label}
        </Button>
      )}
      <SampleButton />
    </main>
  );
}

function SampleButton(): JSX.Element {
  return (
    <Button look="secondary" onClick={() => act('runSample')}>
      Run the Sample
    </Button>
  );
}
