import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { expectAgreement, failure, load, random } from './peer.js';

const int = (value) => hostTensor('int64', [], [value]);
const calls = [{ x: random([5, 3]) }, { x: random([4, 3]) }];

function graphOf(build, dtypes = []) {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['n', 3]);
  const outputs = build((...node) => graph.apply(...node), x, graph);
  for (const [at, name] of [outputs].flat().entries()) graph.output(name, dtypes[at] ?? 'float32');
  return graph;
}

test('a sequence is split, edited and joined', () => {
  const graph = graphOf(
    (op, x) => {
      const pairs = op('SplitToSequence', [x, int(2)]);
      const edited = op('SequenceErase', [
        op('SequenceInsert', [pairs, op('Neg', [x]), int(-1)]),
        int(0),
      ]);
      const columns = op('SplitToSequence', [x], { axis: 1, keepdims: 0 });
      return [
        op('SequenceLength', [pairs]),
        op('ConcatFromSequence', [edited], { axis: 0 }),
        op('ConcatFromSequence', [op('SequenceErase', [columns])], { axis: -1, new_axis: 1 }),
        op('SequenceAt', [op('SplitToSequence', [x, ints(1, 2)], { axis: 1 }), int(-1)]),
      ];
    },
    ['int64'],
  );
  return expectAgreement(graph, calls);
});

test('a sequence lasts while a position is computed from data', () => {
  const graph = graphOf((op, x) => {
    const list = op('SequenceConstruct', [x, op('Neg', [x])]);
    const isNegative = op('Less', [
      op('ReduceSum', [x], { keepdims: 0 }),
      hostTensor('float32', [], [0]),
    ]);
    return op('SequenceAt', [
      op('OptionalGetElement', [op('Optional', [list])]),
      op('Cast', [isNegative], { to: 7 }),
    ]);
  });
  const filled = (value) => ({ x: hostTensor('float32', [2, 3], Array(6).fill(value)) });
  return expectAgreement(graph, [filled(1), filled(-2)]);
});

test('a loop appends to a sequence until its data says stop', () => {
  const body = new GraphBuilder('b');
  body.input('i', 'int64', []);
  body.input('going', 'bool', []);
  body.sequence('input', 'list', 'float32');
  const row = body.apply('Mul', [body.apply('Gather', ['x', 'i']), random([3])]);
  const largest = body.apply('ReduceMax', [body.apply('Abs', [row])], { keepdims: 0 });
  body.output(body.apply('Less', [largest, hostTensor('float32', [], [50])]), 'bool', []);
  body.sequence('output', body.apply('SequenceInsert', ['list', row]), 'float32');
  body.output(largest, 'float32', []);
  const graph = graphOf((op, x, graph) => {
    const count = op('Gather', [op('Shape', [x]), int(0)]);
    const inputs = [count, hostTensor('bool', [], [1]), op('SequenceEmpty', [])];
    graph.node('Loop', inputs, ['rows', 'maxima'], { body });
    return [op('ConcatFromSequence', ['rows'], { axis: 0, new_axis: 1 }), 'maxima'];
  });
  const stopping = random([5, 3]);
  stopping.data.fill(1e4, 3, 6);
  return expectAgreement(graph, [...calls, { x: stopping }]);
});

test('SequenceMap runs its body on each item', () => {
  const body = new GraphBuilder('b');
  const inputs = ['item', 'whole'].map((name) => body.input(name, 'float32'));
  body.output(body.apply('Mul', [body.apply('Sub', inputs), 'x']), 'float32');
  const graph = graphOf((op, x) => {
    const mapped = op('SequenceMap', [op('SplitToSequence', [x], { axis: 1 }), x], { body });
    return op('ConcatFromSequence', [mapped], { axis: 1 });
  });
  return expectAgreement(graph, calls);
});

test.each([
  ['BAD_FILE', 'needs a tensor', (op, x) => op('Neg', [op('SequenceConstruct', [x])])],
  ['BAD_FILE', 'needs a sequence', (op, x) => op('SequenceAt', [x, int(0)])],
  [
    'INVALID_ARGUMENT',
    'from -5 to 4, but is 7',
    (op, x) => op('SequenceAt', [op('SplitToSequence', [x]), int(7)]),
  ],
  [
    'BAD_FILE',
    'leaves out an input',
    (op, x) => {
      const body = new GraphBuilder('b');
      const inputs = ['item', 'whole'].map((name) => body.input(name, 'float32'));
      body.output(body.apply('Sub', inputs), 'float32');
      const mapped = op('SequenceMap', [op('SplitToSequence', [x]), ''], { body });
      return op('SequenceAt', [mapped, int(0)]);
    },
  ],
  [
    'BAD_FILE',
    'a tensor of integers',
    (op, x) => op('SequenceAt', [op('SplitToSequence', [x]), hostTensor('float32', [], [0.5])]),
  ],
  ['BAD_FILE', 'cannot be a sequence', (op, x) => op('SequenceConstruct', [x])],
])('%s: %s', async (code, text, build) => {
  const run = async () => {
    await using model = await load(graphOf(build));
    await model.run(calls[0]);
  };
  await expect(run()).rejects.toMatchObject(failure(code, text));
});
