/** What one line of a cart costs, in cents. */
export function lineTotal({ price, quantity }) {
  return price * quantity;
}

/** What a whole cart costs, in cents. */
export function cartTotal(lines) {
  return lines.reduce((sum, line) => sum + lineTotal(line), 0);
}
