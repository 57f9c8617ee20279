// Windows and prices of hosted models, from the catalogue in @pydantic/genai-prices.
import type { ModelInfo } from '@pydantic/genai-prices';
import type { Pricing } from '../model';
import type { Provider } from '../providers';

interface Catalogued {
  window?: number;
  pricing?: Pricing;
  /** What was taken from another model, because the catalogue lacks it for this one. */
  borrowed: { window?: string; price?: string };
}

/**
 * Names that mean the maker's own hosted model, whichever gateway serves them. Open models are left
 * out, since their window and their price depend on who runs them.
 */
const HOSTED_NAMES: [string, RegExp][] = [
  ['openai', /^(gpt-\d|o\d)/],
  ['anthropic', /^claude-/],
  ['google', /^gemini-/],
  ['deepseek', /^deepseek-(chat|reasoner|flash|v([4-9]|\d\d))[^:]*$/],
];

/** OpenAI's large windows keep this much for the reply, which the input may not use. */
const OPENAI_RESERVE = { from: 400_000, tokens: 128_000 };

export async function lookUp(provider: Provider | undefined, name: string): Promise<Catalogued> {
  // A gateway may put the maker in front, as in `anthropic/claude-opus-5`.
  const model = name.toLowerCase().replace(/^.*\//, '');
  const maker = HOSTED_NAMES.find(([, names]) => names.test(model))?.[0];
  const runsLocally = provider && !provider.hosts;
  if (!maker || runsLocally) return { borrowed: {} };

  const { calcPrice, findProvider } = await import('./sdk');
  const options = { providerId: maker };
  const own = calcPrice({}, model, options)?.model;
  const catalogProvider = findProvider(options);
  const relatives = nearestFirst(model, catalogProvider?.models ?? []);
  const sized = [own, ...relatives].find((entry) => entry?.context_window);
  const priced = own ?? relatives.find(({ id }) => lineOf(id) === lineOf(model));

  const total = sized?.context_window;
  const reserves = maker === 'openai' && total && total >= OPENAI_RESERVE.from;
  return {
    window: reserves ? total - OPENAI_RESERVE.tokens : total,
    pricing:
      priced &&
      catalogProvider &&
      ((usage) =>
        calcPrice(
          {
            input_tokens: usage.inputTokens,
            output_tokens: usage.outputTokens,
            cache_read_tokens: usage.cachedTokens,
            cache_write_tokens: usage.cacheWriteTokens,
          },
          priced.id,
          // An entry's id need not be one of the names that it matches.
          {
            provider: { ...catalogProvider, models: [{ ...priced, match: { equals: priced.id } }] },
          },
        )?.total_price),
    borrowed: {
      window: sized === own ? undefined : sized?.id,
      price: priced === own ? undefined : priced?.id,
    },
  };
}

/** The same line first, then the longest shared start, then the latest version. */
function nearestFirst(model: string, entries: readonly ModelInfo[]): ModelInfo[] {
  const family = /^[a-z]+/.exec(model)?.[0] ?? '';
  const isSameLine = (id: string): number => Number(lineOf(id) === lineOf(model));
  const shared = (id: string): number => `${id}\0`.split('').findIndex((c, at) => c !== model[at]);
  // These are made for other work, and have small windows.
  const special = /audio|image|live|realtime|search|transcribe|tts|embed|oss/;
  return entries
    .filter(({ id }) => id.startsWith(family) && !special.test(id))
    .toSorted(
      (a, b) =>
        isSameLine(b.id) - isSameLine(a.id) ||
        shared(b.id) - shared(a.id) ||
        versionOf(b.id).localeCompare(versionOf(a.id), 'en', { numeric: true }),
    );
}

/** A name without its version: `claude-sonnet-5-6` and `claude-sonnet-5` are of one line. */
function lineOf(id: string): string {
  return id.replace(/[\d.-]+|preview|latest/g, '');
}

function versionOf(id: string): string {
  return id.match(/\d+/g)?.join('.') ?? '';
}
