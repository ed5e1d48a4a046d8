// Branches, loops and their feeds.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, typeCode } from '@tensorport/onnx-builder';
import { random } from './peer.js';

export const flag = (value) => hostTensor('bool', [], [Number(value)]);
export const count = (value) => hostTensor('int64', [], [value]);
export const number = (value) => hostTensor('float32', [], [value]);

/** A branch with one float output, named alike in every branch. */
export function branch(operator, inputs, attributes?) {
  const graph = new GraphBuilder();
  graph.node(operator, inputs, ['result'], attributes);
  graph.output('result', 'float32');
  return graph;
}

/** A body that carries `state`. `build` returns the next state, then any scan outputs. */
export function loopBody(build, { prefix = 'b', goOn = (_body, _next) => 'going' } = {}) {
  const body = new GraphBuilder(prefix);
  body.input('i', 'int64', []);
  body.input('going', 'bool', []);
  body.input('state', 'float32');
  const [next, ...scanned] = build(body);
  body.output(body.apply('Identity', [goOn(body, next)]), 'bool', []);
  body.output(next, 'float32');
  for (const [name, shape] of scanned) body.output(name, 'float32', shape);
  return body;
}

/** Loops `n` times at most, from `x`. */
export function looping(body, outputs = ['y']) {
  const graph = new GraphBuilder();
  graph.input('n', 'int64', []);
  graph.input('c', 'bool', []);
  graph.input('x', 'float32', ['rows', 4]);
  graph.node('Loop', ['n', 'c', 'x'], outputs, { body });
  for (const name of outputs) graph.output(name, 'float32');
  return graph;
}

export const start = (n, c = true, rows = 2) => ({ n: count(n), c: flag(c), x: random([rows, 4]) });
export const step = (body) => body.apply('Cast', ['i'], { to: typeCode('float32') });
