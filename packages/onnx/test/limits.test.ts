// Small files that ask for far more time or memory than they take themselves.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { describe, expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, failure, load, random, runHere } from './peer.js';

const feeds = { x: random([2, 3]) };
const list = (length, make) => Array.from({ length }, (_, at) => make(at));
const repeat = (times, start, step) => list(times, (at) => at).reduce(step, start);

function graphOf(build, dtype = 'float32') {
  const graph = new GraphBuilder();
  graph.output(build(graph, graph.input('x', 'float32', ['a', 'b'])), dtype);
  return graph;
}

async function run(graph) {
  await using model = await load(graph);
  return Object.values(await runHere(model, feeds))[0];
}

/** A protobuf field that holds bytes. */
function field(number, ...parts) {
  const contents = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const length = list(5, (at) => ((contents.length >> (7 * at)) & 0x7f) | (at < 4 ? 0x80 : 0));
  return Buffer.concat([Buffer.of(number * 8 + 2, ...length), contents]);
}

describe('when a file is read', () => {
  test('subgraphs nest 32 deep at most', async () => {
    const nested = (depth) =>
      repeat(depth, new GraphBuilder(), (inner) => {
        const outer = new GraphBuilder();
        outer.apply('If', ['x'], { then_branch: inner });
        return outer;
      });
    await expect(load(nested(33))).rejects.toMatchObject(failure('LIMIT_EXCEEDED', '32 deep'));
  });

  test('attributes list 8 million numbers at most', async () => {
    const node = field(1, field(5, field(8, Buffer.alloc(8_000_001))));
    const bytes = Buffer.concat([new GraphBuilder().toModel(), field(7, node)]);
    await expect(loadModel(bytes, { client })).rejects.toMatchObject(
      failure('LIMIT_EXCEEDED', 'the model', '8000000 numbers'),
    );
  });

  test.each([
    ['a long name', (body) => body.node('Neg', ['x'], ['y'.repeat(1_000_000)])],
    ['many inputs', (body) => body.node('Sum', Array(50_000).fill('x'), ['y'])],
  ])('functions cannot multiply a node with %s without end', async (_, fill) => {
    const graph = graphOf((graph, x) => graph.apply('own.F10', [x]));
    for (let level = 0; level <= 10; level++) {
      const body = new GraphBuilder();
      if (level === 0) fill(body);
      else body.node(`own.F${level - 1}`, [body.apply(`own.F${level - 1}`, ['x'])], ['y']);
      graph.define(`own.F${level}`, body, { inputs: ['x'], outputs: ['y'] });
    }
    await expect(load(graph)).rejects.toMatchObject(failure('LIMIT_EXCEEDED', 'bytes of nodes'));
  });

  test('a node has 8192 inputs at most', async () => {
    const graph = graphOf((graph, x) => graph.apply('Sum', Array(8193).fill(x)));
    await expect(load(graph)).rejects.toMatchObject(failure('LIMIT_EXCEEDED', '8192 inputs'));
  });

  test('an error names a hundred unknown operators at most', async () => {
    const graph = graphOf((graph, x) => repeat(150, x, (y, at) => graph.apply(`Odd${at}`, [y])));
    await expect(load(graph)).rejects.toMatchObject(failure('UNSUPPORTED', 'and 50 more.'));
  });
});

describe('when a model is traced', () => {
  const ones = (count) => hostTensor('int64', [count], Array(count).fill(1));
  const sizeOf = (graph, x, axis) => graph.apply('Gather', [graph.apply('Shape', [x]), ints(axis)]);

  test.each([
    ['64 axes', (graph) => graph.apply('Reshape', [random([1]), ones(4096)])],
    ['64 axes', (graph, x) => graph.apply('Unsqueeze', [x, ints(...list(4096, (at) => at))])],
    ['8192 elements', (graph, x) => graph.apply('Reshape', [x, ones(8193)])],
    ['2^48 elements', (graph) => graph.apply('ConstantOfShape', [ints(2 ** 40, 2 ** 40)])],
    ['2^48 elements', (graph, x) => graph.apply('Expand', [x, ints(2n ** 62n, 2, 3)])],
    [
      '2^48 elements',
      (graph) =>
        graph.apply(
          'Range',
          [0, 1e30, 1].map((end) => hostTensor('float32', [], [end])),
        ),
    ],
    [
      '64 inputs',
      (graph, x) =>
        graph.apply('Einsum', Array(65).fill(x), { equation: Array(65).fill('ij').join() }),
    ],
    [
      'a sum of 1024 products',
      (graph, x) => {
        const one = graph.apply('Sub', [sizeOf(graph, x, 1), sizeOf(graph, x, 0)]);
        return repeat(40, one, (y) => graph.apply('Mul', [y, y]));
      },
    ],
    [
      '256 divisions',
      (graph, x) =>
        repeat(300, sizeOf(graph, x, 1), (y) =>
          graph.apply('Div', [graph.apply('Add', [y, ints(3)]), ints(2)]),
        ),
    ],
  ])('it stops at %s (%#)', (limit, build) =>
    expect(run(graphOf(build))).rejects.toMatchObject(failure('LIMIT_EXCEEDED', 'node', limit)),
  );

  test('a cache of the wrong rank is refused', () => {
    const [last, total] = [hostTensor('int32', [1], [0]), hostTensor('int32', [], [1])];
    const inputs = [random([1, 1, 24]), '', '', random([1, 1, 1, 8]), random([1]), last, total];
    const heads = { num_heads: 1, kv_num_heads: 1 };
    const graph = graphOf((graph) =>
      graph.apply('com.microsoft.GroupQueryAttention', inputs, heads),
    );
    return expect(run(graph)).rejects.toThrow(/^(BAD_FILE|INVALID_ARGUMENT).*has float32 \[1\]/);
  });

  test('optionals do not nest', () => {
    const graph = graphOf((graph, x) => repeat(2, x, (y) => graph.apply('Optional', [y])));
    return expect(run(graph)).rejects.toMatchObject(failure('BAD_FILE', 'hold an optional'));
  });

  test('a long list in a Constant stays out of the text', async ({ onTestFinished }) => {
    const compile = vi.spyOn(client, 'compile');
    onTestFinished(() => compile.mockRestore());
    const value_ints = list(50_000, (at) => at);
    const build = (graph) => graph.apply('Neg', [graph.apply('Constant', [], { value_ints })]);
    expect((await run(graphOf(build, 'int64'))).data.at(-1)).toBe(-49_999n);
    expect(Math.max(...compile.mock.calls.map(([{ source }]) => source.length))).toBeLessThan(1000);
  });

  test('a constant that is larger than memory is an error, and the client works afterwards', async () => {
    const huge = graphOf((graph) => graph.apply('ConstantOfShape', [ints(2 ** 22, 2 ** 22)]));
    await expect(run(huge)).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
    expect((await run(graphOf((graph, x) => graph.apply('Abs', [x])))).shape).toEqual([2, 3]);
  });
});
