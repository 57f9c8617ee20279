/** A project small enough to read in a screenshot, with real tests. */
export const PROJECT = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/cart.js': `export function subtotal(items) {
  return items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}

export function total(items) {
  return subtotal(items);
}
`,
  'test/cart.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { subtotal, total } from '../src/cart.js';

test('adds up the lines', () => {
  assert.equal(subtotal([{ price: 250, quantity: 2 }, { price: 99, quantity: 1 }]), 599);
});

test('an empty cart costs nothing', () => {
  assert.equal(total([]), 0);
});
`,
};
