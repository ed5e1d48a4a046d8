import { type HostTensor, hostTensor } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { Draws } from './draws.js';

const [WORDS, WIDTH, HEADS] = [2 ** 14, 32, 2];

export type Tokens = Record<'ids' | 'mask', HostTensor<'int64'>>;

/**
 * One layer of a transformer, with 2 MB of weights, which is enough for its requests to be merged.
 * `mean` averages a whole request, so padding or another request's rows would show in it.
 */
export function encoder(): Uint8Array {
  const graph = new GraphBuilder();
  const draws = new Draws(1);
  const weight = (...shape: number[]): HostTensor => {
    const length = shape.reduce((count, size) => count * size);
    const values = Float32Array.from({ length }, () => (draws.fraction() - 0.5) / 2);
    return hostTensor('float32', shape, values);
  };
  const number = (value: number): HostTensor => hostTensor('float32', [], [value]);
  const dense = (x: string): string =>
    graph.apply('Add', [graph.apply('MatMul', [x, weight(WIDTH, WIDTH)]), weight(WIDTH)]);
  const heads = (x: string, perm: number[]): string =>
    graph.apply('Transpose', [graph.apply('Reshape', [dense(x), ints(0, 0, HEADS, -1)])], { perm });

  const x = graph.apply('Gather', [
    weight(WORDS, WIDTH),
    graph.input('ids', 'int64', ['batch', 'length']),
  ]);
  const mask = graph.apply('Unsqueeze', [
    graph.input('mask', 'int64', ['batch', 'length']),
    ints(1, 2),
  ]);
  const seen = graph.apply('Cast', [mask], { to: typeCode('float32') });
  const bias = graph.apply('Mul', [graph.apply('Sub', [number(1), seen]), number(-1e4)]);
  const scores = graph.apply('MatMul', [heads(x, [0, 2, 1, 3]), heads(x, [0, 2, 3, 1])]);
  const shares = graph.apply('Softmax', [graph.apply('Add', [scores, bias])]);
  const mixed = graph.apply('MatMul', [shares, heads(x, [0, 2, 1, 3])]);
  const joined = graph.apply('Reshape', [
    graph.apply('Transpose', [mixed], { perm: [0, 2, 1, 3] }),
    ints(0, 0, WIDTH),
  ]);
  const sum = graph.apply('Add', [x, dense(joined)]);
  graph.node('LayerNormalization', [sum, weight(WIDTH), weight(WIDTH)], ['states']);
  graph.node('ReduceMean', ['states', ints(0, 1)], ['mean'], { keepdims: 0 });
  graph.output('states', 'float32', ['batch', 'length', WIDTH]);
  graph.output('mean', 'float32', [WIDTH]);
  return graph.toModel();
}

/** Random words. The mask hides a random end of each row. */
export function tokens(draws: Draws, batch: number, length: number): Tokens {
  const ends = Array.from({ length: batch }, () => draws.integer(1, length));
  const fill = (value: (at: number) => number): HostTensor<'int64'> =>
    hostTensor(
      'int64',
      [batch, length],
      Array.from({ length: batch * length }, (_, at) => value(at)),
    );
  return {
    ids: fill(() => draws.integer(0, WORDS - 1)),
    mask: fill((at) => Number(at % length < (ends[Math.floor(at / length)] as number))),
  };
}
