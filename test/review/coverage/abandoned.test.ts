import { expect, test } from 'vitest';
import { createRepo, type Files } from '../../support/repo';
import { startFrom, summary } from '../comparison/gather';
import { need } from '../runners/projects';

const manifest = (cart: string) => JSON.stringify({ imports: { '#cart': cart } });
const total = (n: number) => `exports.total = () => {\n  return ${n};\n};\n`;
const BASE = {
  'package.json': manifest('./cart.js'),
  'cart.js': total(1),
  'dead.js': total(7),
  'test/a.test.js':
    "require('node:test')('totals', () => require('assert').equal(require('#cart').total(), 1));",
};
const review = async (change: Files) => (await startFrom(createRepo(BASE)))(change);

test('tests that were turned to a correct copy leave the change untested', async () => {
  const { gaps, coverage } = await review({
    'cart.js': total(2),
    'copy.js': total(1),
    'package.json': manifest('./copy.js'),
  });
  expect(gaps).toEqual([{ code: 'untested', message: expect.stringContaining('cart.js') }]);
  expect(coverage.files).toContainEqual({ path: 'cart.js', ran: [], missed: [2], tests: [] });
});

test('a move that leaves a forwarding file, and an edit to a dead file, do not', async () => {
  const evidence = await review({
    'cart.js': "module.exports = require('./basket.js');\n",
    'basket.js': total(1),
    'dead.js': total(8),
    'package.json': manifest('./basket.js'),
  });
  expect(summary(evidence)).toEqual([]);
});

test("the same holds where Python's search path is turned", async (context) => {
  need(context, 'pytest');
  const repo = createRepo({
    'shop/cart.py': 'def total():\n    return 1\n',
    'shop/__init__.py': '',
    'test_shop.py': 'from shop.cart import total\ndef test_total(): assert total() == 1\n',
  });
  const { gaps } = await (
    await startFrom(repo, { test: 'python3 -m pytest' })
  )({
    'shop/__init__.py': "__path__.insert(0, __path__[0] + '/old')\n",
    'shop/old/cart.py': 'def total():\n    return 1\n',
    'shop/cart.py': 'def total():\n    return 2\n',
  });
  expect(gaps).toEqual([{ code: 'untested', message: expect.stringContaining('shop/cart.py') }]);
});
