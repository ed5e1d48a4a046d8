// ONNX programs for the conformance suite.
import { type DType, hostTensor, type Program } from '@tensorport/core';
import type { ConformancePrograms } from '@tensorport/core/conformance';
import { GraphBuilder } from '@tensorport/onnx-builder';

type Shape = readonly (number | string)[];

function onnx(build: (graph: GraphBuilder) => void): Program {
  const graph = new GraphBuilder();
  build(graph);
  return { format: 'onnx', source: graph.toModel() };
}

export function sumAndDifference(shape: Shape): Program {
  return onnx((graph) => {
    const inputs = ['a', 'b'].map((name) => graph.input(name, 'float32', shape));
    graph.node('Add', inputs, ['sum']);
    graph.node('Sub', inputs, ['difference']);
    graph.output('sum', 'float32', shape);
    graph.output('difference', 'float32', shape);
  });
}

function unary(operator: string, dtype: DType, shape: Shape): Program {
  return onnx((graph) => {
    graph.node(operator, [graph.input('x', dtype, shape)], ['y']);
    graph.output('y', dtype, shape);
  });
}

/** It counts its own steps, because a trip count that is an input may become a shape tensor. */
const slow = onnx((graph) => {
  const steps = graph.apply('Squeeze', [graph.input('steps', 'int32', [1])]);
  const body = new GraphBuilder('body');
  body.input('iteration', 'int64', []);
  body.input('condition', 'bool', []);
  body.node('Add', [body.input('count', 'int32', []), hostTensor('int32', [], [1])], ['next']);
  body.node('Cos', [body.input('x', 'float32', [256])], ['cosine']);
  body.node('Less', ['next', steps], ['more']);
  body.output('more', 'bool', []);
  body.output('next', 'int32', []);
  body.output('cosine', 'float32', [256]);
  const start = [
    hostTensor('bool', [], [1]),
    hostTensor('int32', [], [0]),
    hostTensor('float32', [256], new Float32Array(256)),
  ];
  graph.node('Loop', [undefined, ...start], ['total', 'y'], { body });
  graph.output('y', 'float32', [256]);
});

export const programs: ConformancePrograms = {
  sumAndDifference,
  identity: (dtype, shape) => unary('Identity', dtype, shape),
  slow,
  invalid: onnx((graph) => {
    graph.node(
      'Add',
      [graph.input('a', 'float32', [3]), graph.input('b', 'float32', [4])],
      ['sum'],
    );
    graph.output('sum', 'float32', [4]);
  }),
};
