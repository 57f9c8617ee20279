// Estimates with 95% intervals, as `{ value, low, high }`. What the data cannot give is missing.

const Z = 1.959964;

/** Student's t at 97.5%, for 1 to 10 degrees of freedom. */
const T = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** A proportion, with Wilson's score interval. */
export function proportion(hits, total) {
  if (total === 0) return {};
  const centre = (hits + Z ** 2 / 2) / (total + Z ** 2);
  const reach = (Z * Math.sqrt((hits * (total - hits)) / total + Z ** 2 / 4)) / (total + Z ** 2);
  return {
    value: hits / total,
    low: Math.max(0, centre - reach),
    high: Math.min(1, centre + reach),
  };
}

/** A mean of values between `least` and `most`, with Student's interval. */
export function mean(values, [least, most] = [-Infinity, Infinity]) {
  const { length } = values;
  if (length === 0) return {};
  const value = sum(values) / length;
  // A few equal values would give an interval of no width, and so claim certainty.
  if (values.every((each) => each === values[0])) return { value };
  const variance = sum(values.map((each) => (each - value) ** 2)) / (length - 1);
  const reach = studentT(length - 1) * Math.sqrt(variance / length);
  return { value, low: Math.max(least, value - reach), high: Math.min(most, value + reach) };
}

/** Beyond the table, Fisher's expansion is within 0.001. */
function studentT(freedom) {
  const first = (Z ** 3 + Z) / 4;
  const second = (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96;
  const third = (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384;
  return T[freedom - 1] ?? Z + first / freedom + second / freedom ** 2 + third / freedom ** 3;
}
