import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { expectAgreement, failure, load, random } from './peer.js';

const unary = { inputs: ['x'], outputs: ['y'] };

function bodyOf(...nodes) {
  const body = new GraphBuilder();
  for (const node of nodes) body.node(...node);
  return body;
}

/** Its values have the names that the functions use for their own. */
function caller(define, ...nodes) {
  const graph = bodyOf(...nodes);
  define(graph);
  graph.input('x', 'float32', ['n', 3]);
  graph.output('y', 'float32');
  return graph;
}

test('calls nest, and pass attributes on or take their defaults', () => {
  const alpha = (reference) => ({ reference, like: { float: 0 } });
  const define = (graph) => {
    const leak = bodyOf(['LeakyRelu', ['x'], ['y'], { alpha: alpha('slope') }]);
    graph.define('own.Leak', leak, { ...unary, defaults: { slope: { float: 0.5 } } });
    const twice = bodyOf(
      ['own.Leak', ['x'], ['t'], { slope: alpha('first') }],
      ['own.Leak', ['t'], ['y']],
    );
    graph.define('own.Twice', twice, { ...unary, defaults: { first: { float: 0.25 } } });
  };
  const graph = caller(
    define,
    ['own.Twice', ['x'], ['t'], { first: { float: 3 } }],
    ['own.Twice', ['t'], ['u']],
    ['Add', ['t', 'u'], ['y']],
  );
  return expectAgreement(graph, [{ x: random([2, 3]) }, { x: random([5, 3]) }]);
});

test('a subgraph in a function captures its inputs, and an input may be left out', () => {
  const branch = (operator, inputs, name) => {
    const graph = bodyOf([operator, inputs, [name]]);
    graph.output(name, 'float32');
    return graph;
  };
  const branches = {
    then_branch: branch('Gemm', ['a', 'a', 'c'], 'p'),
    else_branch: branch('Neg', ['a'], 'q'),
  };
  const body = bodyOf(['If', ['go'], ['y'], branches]);
  const define = (graph) => {
    graph.input('flag', 'bool', []);
    graph.define('own.Choose', body, { inputs: ['go', 'a', 'c'], outputs: ['y'] });
  };
  const calls = [0, 1].map((go) => ({ x: random([3, 3]), flag: hostTensor('bool', [], [go]) }));
  return expectAgreement(caller(define, ['own.Choose', ['flag', 'x'], ['y']]), calls);
});

test('a function that calls itself is refused', async () => {
  const call = ['own.Again', ['x'], ['y']];
  const graph = caller((graph) => graph.define('own.Again', bodyOf(call), unary), call);
  await expect(load(graph)).rejects.toMatchObject(failure('LIMIT_EXCEEDED', 'more than 32 deep'));
});

test('functions that double at each level are refused before they fill the memory', async () => {
  const define = (graph) => {
    for (let level = 0; level < 30; level++) {
      const next = level < 29 ? `own.F${level + 1}` : 'Neg';
      graph.define(`own.F${level}`, bodyOf([next, ['x'], ['t']], [next, ['t'], ['y']]), unary);
    }
  };
  await expect(load(caller(define, ['own.F0', ['x'], ['y']]))).rejects.toMatchObject(
    failure('LIMIT_EXCEEDED', 'more than 500000 nodes'),
  );
});

test('an error names the call and the node inside it', async () => {
  const define = (graph) => graph.define('own.F', bodyOf(['Neg', ['nowhere'], ['y']]), unary);
  await expect(load(caller(define, ['own.F', ['x'], ['y']]))).rejects.toMatchObject(
    failure('BAD_FILE', '"y_node/y_node" (Neg)', 'nowhere'),
  );
  await expect(load(caller(define, ['own.F', ['x', 'x'], ['y']]))).rejects.toMatchObject(
    failure('BAD_FILE', 'has 2 inputs, but its function has 1'),
  );
});
