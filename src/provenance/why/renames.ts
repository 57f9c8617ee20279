// Joins a file's sightings to those under its earlier names.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileRecords } from './records';
import { sightingsOf, treeOf, type Sighting, type Sources } from './sightings';
import { hasWords, linesOf } from './version';

/** The share of its lines that a renamed file must keep, as in git. */
const SIMILAR = 0.5;
const TWINS_TRIED = 8;

/** All the sightings that lead up to the working file, and that file itself. */
export async function lifeOf(sources: Sources, path: string, now: Sighting): Promise<Sighting[]> {
  let sightings = [...(await sightingsOf(sources, path, now)), now];
  const later: Sighting[][] = [];
  const visited = new Set<string>();
  for (let index = sightings.length - 1, name = path; index > 0; index--) {
    const birth = sightings[index];
    if (birth?.text === undefined || sightings[index - 1]?.text !== undefined) continue;
    const earlier = await nameBefore(sources, name, birth);
    // Sightings that share a time could otherwise lead in a circle.
    if (!earlier || visited.has(`${birth.at} ${name}`)) continue;
    visited.add(`${birth.at} ${name}`);
    later.unshift(sightings.slice(index));
    ({ name, sightings } = earlier);
    index = sightings.length;
  }
  return [sightings, ...later].flat();
}

async function nameBefore(
  sources: Sources,
  path: string,
  birth: Sighting,
): Promise<{ name: string; sightings: Sighting[] } | undefined> {
  if (birth.cause) {
    const {
      file: { from: name },
      change,
    } = birth.cause.touch;
    if (name === undefined) return undefined;
    const tree = treeOf(change.before);
    const [text] = await sources.history.texts([tree + name]);
    const sightings = await sightingsOf(sources, name, birth);
    return { name, sightings: [...sightings, { at: birth.at, tree, text }] };
  }
  for (const name of await vanishedTwins(sources, path, birth)) {
    const sightings = await sightingsOf(sources, name, birth);
    if (sightings.at(-1)?.text !== undefined) return { name, sightings };
  }
  return undefined;
}

/** Files like a newborn one that were gone by then, likeliest first. Git need not know either. */
async function vanishedTwins(
  { tasks, history, root }: Sources,
  path: string,
  { at, tree, text = '' }: Sighting,
): Promise<string[]> {
  const lastSeen = [...(await history.deleted())];
  for (const { ledger } of tasks) {
    for (const [name, touches] of ledger.derive(fileRecords).touches) {
      const touch = touches.findLast(({ event }) => Date.parse(event.at) < at);
      if (touch) lastSeen.push([name, treeOf(touch.change.after) + name]);
    }
  }
  const others = lastSeen.filter(([name]) => name !== path);
  const then = tree ? await history.texts(others.map(([name]) => tree + name)) : [];
  const gone = others.filter(([name], index) =>
    tree ? then[index] === undefined : !existsSync(join(root, name)),
  );
  const texts = await history.texts(gone.map(([, blob]) => blob));

  const lines = wordLines(text);
  const twins = gone
    .map(([name], index) => {
      const theirs = wordLines(texts[index] ?? '');
      const shared = [...theirs].filter((line) => lines.has(line)).length;
      return { name, likeness: shared / Math.max(1, lines.size, theirs.size) };
    })
    .filter(({ likeness }) => likeness >= SIMILAR)
    .sort((a, b) => b.likeness - a.likeness);
  return [...new Set(twins.map(({ name }) => name))].slice(0, TWINS_TRIED);
}

function wordLines(text: string): Set<string> {
  return new Set(linesOf(text).filter(hasWords));
}
