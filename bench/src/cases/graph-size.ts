import { type HostTensor, hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import type { Case } from '../case.js';
import { type FirstResult, firstResultOf } from '../fresh-process/parent.js';
import { modelFile } from '../scratch.js';

const WIDTH = 16;
const OPERATORS = ['MatMul', 'Add', 'Softmax', 'Tanh', 'Add', 'Mul', 'Sub'] as const;

/** What ten times the nodes cost. A graph of one node shows what does not grow. */
export const graphSize: Case = {
  name: 'graph-size',
  description: 'time and memory to a first result, at 1,000 and 10,000 nodes',
  async *measure({ backend }) {
    const base = await startChain(1, backend);
    for (const count of [1000, 10_000]) {
      const { elapsedMs, peakMb } = await startChain(count, backend);
      const name = `A chain of ${count.toLocaleString('en')} nodes`;
      const summary = 'median';
      yield { name: `${name}, time`, unit: 'ms', summary, ours: [elapsedMs - base.elapsedMs] };
      yield { name: `${name}, memory`, unit: 'MB', summary, ours: [peakMb - base.peakMb] };
    }
  },
};

async function startChain(count: number, backend?: string): Promise<FirstResult> {
  const graph = new GraphBuilder();
  const filled = (...shape: [number, number]): HostTensor =>
    hostTensor('float32', shape, new Float32Array(shape[0] * shape[1]).fill(0.01));
  const weights = graph.weight(filled(WIDTH, WIDTH));
  let value = graph.input('x', 'float32', ['n', WIDTH]);
  for (let node = 0; node < count; node++) {
    const operator = OPERATORS[node % OPERATORS.length] as (typeof OPERATORS)[number];
    const isUnary = operator === 'Softmax' || operator === 'Tanh';
    value = graph.apply(
      operator,
      isUnary ? [value] : [value, operator === 'MatMul' ? weights : 'x'],
    );
  }
  graph.output(value, 'float32');
  await using model = await modelFile(graph.toModel());
  const feeds = { x: filled(4, WIDTH) };
  return await firstResultOf({ side: 'ours', model: model.path, feeds, backend });
}
