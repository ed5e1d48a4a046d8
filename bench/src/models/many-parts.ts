import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import type { Feeds } from '../sides/session.js';
import { noise, SeededGraph } from './seeded.js';

const WIDTH = 16;

/** The input of either model here, for `count` parts or steps. */
export function rowFeeds(count: number): Feeds {
  return { x: hostTensor('float32', [count, WIDTH], noise(1, count * WIDTH)) };
}

/** `torch.cat(x.split(1)[::-1])`, for `count` rows. */
export function splitAndConcat(count: number): Uint8Array {
  const graph = new GraphBuilder();
  const parts = Array.from({ length: count }, (_, at) => `part${at}`);
  const sizes = hostTensor('int64', [count], new Int32Array(count).fill(1));
  graph.node('Split', [graph.input('x', 'float32', [count, WIDTH]), sizes], parts, { axis: 0 });
  graph.node('Concat', parts.toReversed(), ['y'], { axis: 0 });
  graph.output('y', 'float32', [count, WIDTH]);
  return graph.toModel(17);
}

/** A scripted recurrence that appends each step's state to a list, and stacks the list at the end. */
export function growingSequence(): Uint8Array {
  const graph = new SeededGraph();
  const x = graph.input('x', 'float32', ['steps', WIDTH]);
  const weights = graph.random([WIDTH, WIDTH], WIDTH ** -0.5);

  const body = new GraphBuilder('body');
  const row = body.apply('Gather', [x, body.input('step', 'int64', [])], { axis: 0 });
  body.node('Identity', [body.input('goes', 'bool', [])], ['goes_on']);
  const mixed = body.apply('MatMul', [body.input('state', 'float32', [WIDTH]), weights]);
  body.node('Tanh', [body.apply('Add', [mixed, row])], ['next']);
  body.node('SequenceInsert', [body.sequence('input', 'list', 'float32'), 'next'], ['longer']);
  body.output('goes_on', 'bool', []);
  body.output('next', 'float32', [WIDTH]);
  body.sequence('output', 'longer', 'float32');

  const zeros = graph.apply('ConstantOfShape', [ints(WIDTH)]);
  const start = [hostTensor('bool', [], [1]), zeros, graph.apply('SequenceEmpty', [])];
  graph.node('Loop', [graph.size(x, 0), ...start], ['last', 'states'], { body });
  graph.node('ConcatFromSequence', ['states'], ['y'], { axis: 0, new_axis: 1 });
  graph.output('y', 'float32', ['steps', WIDTH]);
  return graph.toModel(17);
}
