import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { listen } from '../extension';
import { Basin } from './basin';
import { Fork } from './fork';
import type { AttemptsScreen } from './protocol';

export function Attempts(): JSX.Element {
  const [screen, setScreen] = useState<AttemptsScreen>();
  useEffect(() => listen(setScreen), []);
  if (!screen) return <p class="muted">Comparing the attempts…</p>;
  return (
    <>
      <h1>{screen.title}</h1>
      {screen.spots.length > 0 ? (
        <Basin {...screen} />
      ) : (
        <p class="muted">No file has changed yet. Each attempt will appear here as it is made.</p>
      )}
      {screen.forks.map((fork) => (
        <Fork key={fork.title} {...fork} />
      ))}
    </>
  );
}
