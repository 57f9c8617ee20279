// Classical multidimensional scaling: from distances to points on a plane.
type Vector = readonly number[];
type Matrix = readonly Vector[];

export interface Point {
  x: number;
  y: number;
}

interface Plane {
  points: Point[];
  /** Kruskal's stress: the typical error of a distance on the plane, as a share. 0 is exact. */
  stress: number;
}

const ITERATIONS = 300;
const NEGLIGIBLE = 1e-9;

/** The same distances always give the same points. */
export function planeOf(distances: Matrix): Plane {
  const products = innerProducts(distances);
  const xs = widestAxis(products);
  const ys = widestAxis(mapCells(products, (cell, i, j) => cell - at(xs, i) * at(xs, j)));
  const points = xs.map((x, index) => ({ x, y: at(ys, index) }));

  const errors = mapCells(
    distances,
    (cell, i, j) => cell - Math.hypot(at(xs, i) - at(xs, j), at(ys, i) - at(ys, j)),
  );
  const size = length(distances.flat());
  return { points, stress: size === 0 ? 0 : length(errors.flat()) / size };
}

/** The inner products of the points, taken as vectors from their centre. */
function innerProducts(distances: Matrix): Matrix {
  const squares = mapCells(distances, (cell) => cell ** 2);
  const means = squares.map(mean);
  const overall = mean(means);
  return mapCells(squares, (cell, i, j) => (at(means, i) + at(means, j) - overall - cell) / 2);
}

/** Coordinates along the eigenvector with the highest eigenvalue, found by power iteration. */
function widestAxis(products: Matrix): Vector {
  // Distances that fit no flat space have negative eigenvalues, which the shift keeps from winning.
  const shift = length(products.flat());
  if (shift < NEGLIGIBLE) return products.map(() => 0);
  let axis: Vector = products.map((_, index) => Math.sin((index + 1) ** 2));
  for (let round = 0; round < ITERATIONS; round++) {
    const next = products.map((row, index) => dot(row, axis) + shift * at(axis, index));
    axis = scale(next, 1 / length(next));
  }
  const eigenvalue = dot(
    axis,
    products.map((row) => dot(row, axis)),
  );
  // An axis has no direction of its own. This one keeps the picture from flipping as points come.
  const direction = at(axis, 0) > 0 ? -1 : 1;
  return scale(axis, direction * Math.sqrt(Math.max(0, eigenvalue)));
}

function mapCells(matrix: Matrix, map: (cell: number, i: number, j: number) => number): Matrix {
  return matrix.map((row, i) => row.map((cell, j) => map(cell, i, j)));
}

function at(vector: Vector, index: number): number {
  return vector[index] ?? 0;
}

function dot(a: Vector, b: Vector): number {
  return a.reduce((sum, value, index) => sum + value * at(b, index), 0);
}

function length(vector: Vector): number {
  return Math.sqrt(dot(vector, vector));
}

function scale(vector: Vector, factor: number): Vector {
  return vector.map((value) => value * factor);
}

function mean(vector: Vector): number {
  return vector.reduce((sum, value) => sum + value, 0) / vector.length;
}
