import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cartTotal, lineTotal } from '../src/cart.js';

test('a line costs its price times its quantity', () => {
  assert.equal(lineTotal({ price: 250, quantity: 3 }), 750);
});

test('a cart adds up its lines', () => {
  assert.equal(cartTotal([{ price: 250, quantity: 2 }, { price: 99, quantity: 1 }]), 599);
});

test('a total is a whole number of cents', () => {
  assert.ok(Number.isInteger(cartTotal([{ price: 199, quantity: 13 }])));
});
