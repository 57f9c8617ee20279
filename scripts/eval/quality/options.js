// The command line that the quality evaluations share.
import { parseArgs } from 'node:util';

/** Something that the user must put right. It is printed without a stack. */
export class Refusal extends Error {}

const text = { type: 'string' };
const flag = { type: 'boolean' };

const SHARED = {
  model: text,
  'base-url': text,
  api: text,
  'context-tokens': text,
  'model-timeout': text,
  price: text,
  label: text,
  results: text,
  report: flag,
  count: text,
  jobs: text,
  keep: text,
};

export function readOptions([name, ...args], evaluations) {
  if (!Object.hasOwn(evaluations, name)) {
    const names = Object.keys(evaluations).join(', ');
    throw new Refusal(`Name one of ${names}, as in: npm run eval -- quality tab --model M`);
  }
  const { flags, budget = {} } = evaluations[name];
  const budgetFlags = Object.fromEntries(Object.keys(budget).map((key) => [key, text]));
  const given = parse(args, { ...SHARED, ...flags, ...budgetFlags });
  if (given.report && !given.results)
    throw new Refusal('--report prints earlier results. Name their file with --results.');
  if (!given.report && !given.model)
    throw new Refusal('Name the model with --model, such as anthropic:NAME or ollama:NAME.');

  const count = (key, byDefault) => (key in given ? wholeNumber(key, given[key]) : byDefault);
  const settings = {
    model: given.model,
    baseUrl: given['base-url'] ?? (process.env.OPENAI_BASE_URL || undefined),
    api: given.api,
    contextTokens: count('context-tokens'),
    modelTimeout: count('model-timeout'),
  };
  const price = given.price && priceOf(given.price);
  const limits = Object.fromEntries(
    Object.entries(budget).map(([key, byDefault]) => [key, count(key, byDefault)]),
  );
  return {
    ...given,
    ...limits,
    name,
    price,
    count: count('count', Infinity),
    repeats: count('repeats', 1),
    jobs: count('jobs', 1),
    settings,
    /** Results are reused and pooled only under the same setup. `label` tells builds apart. */
    setup: {
      evaluation: name,
      ...settings,
      // An address can hold a password or a key.
      baseUrl: settings.baseUrl?.replace(/(?<=\/\/)[^/]*@|\?.*/g, ''),
      price,
      label: given.label,
      ...limits,
    },
  };
}

function parse(args, options) {
  try {
    return parseArgs({ args, options }).values;
  } catch (error) {
    throw new Refusal(`${error.message}. The flags are --${Object.keys(options).join(', --')}.`);
  }
}

function wholeNumber(key, value) {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new Refusal(`--${key} cannot be "${value}". Give a whole number above zero.`);
}

function priceOf(value) {
  if (!/^\d*\.?\d+(,\d*\.?\d+){1,3}$/.test(value)) {
    throw new Refusal(
      `--price cannot be "${value}". Give US dollars for a million tokens: INPUT,OUTPUT[,CACHED[,CACHE_WRITE]].`,
    );
  }
  const [input, output, cachedInput, cacheWrite] = value.split(',').map(Number);
  return { input, output, cachedInput, cacheWrite };
}
