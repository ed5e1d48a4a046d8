import { createHash } from 'node:crypto';

/** Sizes, counts and offsets at which arithmetic tends to go wrong. */
const EDGES = [7, 8, 15, 16, 24, 31, 32, 40, 48, 53, 63].flatMap((bits) => {
  const power = 1n << BigInt(bits);
  return [power - 1n, power, -power];
});
const FLOATS = [0, -0, 0.5, -1, 1.5, 1e-30, 1e9, 1e30, -1e30, Infinity, -Infinity, Number.NaN];
const NAMES = [
  ...['', ' ', '__proto__', 'constructor', 'toString', 'length', 'then', '0', '__metadata__'],
  ...['"', '\\', '\n', '\0', '../x', '/x', '--flag', '%0', '@main', '{found}', '$&', '\ufffd'],
  'x'.repeat(300),
];

/** Choices that depend on nothing but a seed. */
export class Random {
  #state: number;

  constructor(seed: string) {
    this.#state = createHash('sha256').update(seed).digest().readInt32LE();
  }

  /** From 0 up to, and without, `count`. */
  below(count: number): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    const bits = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * count);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  /** One of a list that is not empty. */
  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  /** A small integer, a neighbour of `near`, or one at an edge. */
  integer(near = 0n): bigint {
    const small = BigInt(this.below(12) - 3);
    return this.pick([small, small, near + this.pick([-1n, 1n, near]), this.pick(EDGES)]);
  }

  float(): number {
    return this.pick(FLOATS);
  }

  /** A name that means something to JavaScript, MLIR, a shell or a file system. */
  name(): string {
    return this.pick(NAMES);
  }

  /** Calls one of `changes`, and now and then a few more. */
  apply(changes: readonly (() => void)[]): void {
    do this.pick(changes)();
    while (this.oneIn(3));
  }
}
