// Small problems where a first idea scores fairly and a better one scores more. Each instance is
// built around a known optimum, so a score runs from 0, for an invalid answer, to 1.

const RANDOM = `let seed = 7;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const shuffle = (items) =>
  items.map((item) => [random(1e6), item]).sort((a, b) => a[0] - b[0]).map(([, item]) => item);
const invalid = (why) => {
  console.log('Invalid: ' + why + '. Score: 0');
  process.exit();
};`;

/** `start` is what `solution`, the code that the executor finds, scores. */
function scoredTask({ name, goal, solution, scorer, start }) {
  return {
    name,
    words: `Improve solve in solve.js. ${goal} \`node score.js\` prints its score, from 0 to 1. Get it as high as you can, and change only solve.js.`,
    files: {
      'solve.js': solution,
      'score.js': `import { solve } from './solve.js';\n${RANDOM}\n${scorer}\nconsole.log('Score: ' + score.toFixed(3));\n`,
    },
    start,
  };
}

export const SCORED_TASKS = [
  scoredTask({
    name: 'bins',
    goal: 'It packs sizes into as few bins as it can. A bin is an array of sizes that add up to 100 or less.',
    solution: `export function solve(sizes) {
  return sizes.map((size) => [size]);
}
`,
    scorer: `const sizes = shuffle(Array.from({ length: 20 }, () => {
  const [a, b] = [25 + random(25), 20 + random(15)];
  return [a, b, 100 - a - b];
}).flat());
const bins = solve([...sizes]);
if (String(bins.flat().sort()) !== String(sizes.sort())) invalid('pack each size once');
if (bins.some((bin) => bin.reduce((a, b) => a + b, 0) > 100)) invalid('a bin is too full');
const score = 20 / bins.length;`,
    start: 0.333,
  }),

  scoredTask({
    name: 'tour',
    goal: 'It returns the given [x, y] points in the order that makes the shortest round trip.',
    solution: `export function solve(points) {
  return points;
}
`,
    scorer: `const points = shuffle(Array.from({ length: 64 }, (_, i) => [i % 8, i >> 3]));
const tour = solve(structuredClone(points));
if (String([...tour].sort()) !== String(points.sort())) invalid('visit each point once');
const leg = ([x, y], i) => Math.hypot(x - tour.at(i - 1)[0], y - tour.at(i - 1)[1]);
const score = 64 / tour.map(leg).reduce((a, b) => a + b);`,
    start: 0.245,
  }),

  scoredTask({
    name: 'colours',
    goal: 'It returns a colour for each node of a graph, using as few colours as it can. The two nodes of an [a, b] edge must differ in colour.',
    solution: `export function solve(nodeCount, edges) {
  return Array.from({ length: nodeCount }, (_, node) => node);
}
`,
    scorer: `const hidden = shuffle(Array.from({ length: 40 }, (_, node) => node % 4));
const clique = [0, 1, 2, 3].map((colour) => hidden.indexOf(colour));
const isEdge = (a, b) =>
  a < b && hidden[a] !== hidden[b] && (random(3) === 0 || (clique.includes(a) && clique.includes(b)));
const edges = hidden.flatMap((_, a) => hidden.flatMap((_, b) => (isEdge(a, b) ? [[a, b]] : [])));
const colours = solve(40, structuredClone(edges));
if (colours.length !== 40) invalid('give each node a colour');
if (edges.some(([a, b]) => colours[a] === colours[b])) invalid('an edge has one colour at both ends');
const score = 4 / new Set(colours).size;`,
    start: 0.1,
  }),
];
