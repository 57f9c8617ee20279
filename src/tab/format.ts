// The tab as the executor is shown it.
import { attributed } from '../ledger/words';
import { listSome, oneLine } from '../support/text';
import { describeClosure, type Tab } from './tab';
import { rankUnopened } from './unopened';

export function formatTab(tab: Tab): string {
  const items = [...tab.items.values()].map(
    (item) => `${item.id} (${describeClosure(item)}): ${oneLine(attributed(item), 240)}`,
  );
  const reads = [...tab.reads].map(
    ([path, { entry, from, to }]) => `${path}:${from}-${to} (${entry})`,
  );
  return [
    ...items,
    `Read: ${listSome(reads.reverse(), 40) || 'nothing'}`,
    `Seen but not opened, likeliest first: ${formatUnopened(tab, 20) || 'nothing'}`,
  ].join('\n');
}

export function formatUnopened(tab: Tab, most: number, ranked = rankUnopened(tab)): string {
  const files = ranked.map(({ path }, index) => {
    const rejection = index < most && tab.rejected.get(path);
    return rejection ? `${path} (set aside in ${rejection.entry}: ${rejection.reason})` : path;
  });
  return listSome(files, most);
}
