// Measures Unprimed's own share of time, memory and tokens, beside pi and plain git in one run.
//   npm run bench -- [PEER]    PEER is the path of pi's command, installed outside the project
import { run } from './setup.js';

run(process.execPath, ['scripts/build.js']);
const { printTable } = await import('./eval/support.js');
const { harnessRows } = await import('./bench/harness.js');
const { verdictRows } = await import('./bench/verdict.js');
const { growthRows } = await import('./bench/growth.js');
const { repositoryRows } = await import('./bench/repository.js');
const { extensionRows } = await import('./bench/extension.js');

const rows = [
  ...(await harnessRows(process.argv[2])),
  ...(await verdictRows()),
  ...extensionRows(),
  ...(await repositoryRows()),
  ...(await growthRows()),
];
const number = (value) =>
  value === undefined ? '' : Number(value.toPrecision(3)).toLocaleString('en-US');
printTable([
  ['Measure', 'Unprimed', 'Beside', 'Ratio', 'Target'],
  ...rows.map(({ measure, ours, beside, name = '', most }) => {
    const figure = name ? ours / beside : ours;
    const outcome = Number.isNaN(figure) ? 'not measured' : figure <= most ? 'met' : 'MISSED';
    const target = most === undefined ? '' : `≤ ${number(most)}: ${outcome}`;
    const isCompared = beside !== undefined;
    return [
      measure,
      number(ours),
      isCompared ? `${name} ${number(beside)}` : '',
      isCompared ? number(figure) : '',
      target,
    ];
  }),
]);
