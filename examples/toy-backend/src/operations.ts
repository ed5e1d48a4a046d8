import { inSlices, SLICE_BYTES, type Steps } from '@tensorport/core/backend';

/** All of an operation's inputs and outputs have one dtype and shape. */
export interface Operation {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** The only dtype that it takes, if it does not take them all. */
  readonly dtype?: string;
  /** Yields now and then, where a real backend would use a thread of its own. */
  compute(...inputs: Uint8Array[]): Steps<Uint8Array[]>;
}

export const OPERATIONS = new Map<string, Operation>([
  ['copy', { inputs: ['x'], outputs: ['y'], compute: copy }],
  ['count', { inputs: ['steps'], outputs: ['y'], dtype: 'int32', compute: count }],
  [
    'butterfly',
    { inputs: ['a', 'b'], outputs: ['sum', 'difference'], dtype: 'float32', compute: butterfly },
  ],
]);

function* copy(x: Uint8Array): Steps<Uint8Array[]> {
  const y = new Uint8Array(x.length);
  yield* inSlices(x.length, SLICE_BYTES, (start, end) => y.set(x.subarray(start, end), start));
  return [y];
}

/** Takes as many steps as its first element says. */
function* count(steps: Uint8Array): Steps<Uint8Array[]> {
  for (let left = new Int32Array(steps.buffer)[0] ?? 0; left > 0; left--) yield;
  return yield* copy(steps);
}

function* butterfly(left: Uint8Array, right: Uint8Array): Steps<Uint8Array[]> {
  const [a, b] = [new Float32Array(left.buffer), new Float32Array(right.buffer)];
  const [sum, difference] = [new Float32Array(a.length), new Float32Array(a.length)];
  yield* inSlices(a.length, 65_536, (start, end) => {
    for (let at = start; at < end; at++) {
      const [x, y] = [a[at] ?? 0, b[at] ?? 0];
      sum[at] = x + y;
      difference[at] = x - y;
    }
  });
  return [new Uint8Array(sum.buffer), new Uint8Array(difference.buffer)];
}
