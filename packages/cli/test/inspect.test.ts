import { createClient } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { reportOf, sampleModel, scratch } from './command-line.js';

const file = scratch();

test("lists a model's inputs, outputs, operators and backends", async () => {
  const { json } = await reportOf('inspect', file('model.onnx', sampleModel()));
  expect(json).toMatchObject({
    kind: 'onnx',
    inputs: [
      { name: 'x', dtype: 'float32', shape: ['batch', 2] },
      { name: 'ids', dtype: 'int64', shape: ['batch'] },
    ],
    outputs: [{ name: 'scaled' }, { name: 'next' }],
    weights: { count: 2, byteLength: 16 },
    operators: [
      { name: 'Mul', opset: 21, count: 1 },
      { name: 'Add', opset: 21, count: 1 },
    ],
    backends: expect.arrayContaining(
      ['cpu', 'pjrt', 'iree'].map((backend) => ({ backend, result: 'supported' })),
    ),
  });
});

test('describes a model that cannot run, counts its subgraphs, and says why', async () => {
  const branch = new GraphBuilder('branch');
  branch.output(branch.apply('com.example.Guess', ['x']), 'float32', [1]);
  const graph = new GraphBuilder();
  graph.input('x', 'float32', [1]);
  const branches = { then_branch: { graph: branch.graph }, else_branch: { graph: branch.graph } };
  graph.output(graph.apply('If', [graph.input('flag', 'bool', [])], branches), 'float32', [1]);
  const { lines } = await reportOf('inspect', file('odd.onnx', graph.toModel()));
  expect(lines).toContainEqual(expect.stringMatching(/com\.example\.Guess +opset \d+ +2$/));
  expect(lines).toContainEqual(expect.stringMatching(/pjrt +UNSUPPORTED: .*com\.example\.Guess/));
});

test('finds by compiling what the operators alone do not show', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['n', 2]);
  graph.output(graph.apply('MatMul', [x, x]), 'float32');
  const { lines } = await reportOf(
    'inspect',
    file('square.onnx', graph.toModel()),
    '--compile',
    '-s',
    'n=3',
  );
  expect(lines).toContainEqual(expect.stringMatching(/cpu +INVALID_ARGUMENT: .*MatMul/));
  expect(lines).toContainEqual(expect.stringMatching(/pjrt +INVALID_ARGUMENT: .*MatMul/));
});

test("reads a saved executable's header, and notices damage", async () => {
  await using client = await createClient('pjrt');
  const source =
    'func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> { return %x : tensor<3xf32> }';
  using executable = await client.compile({ format: 'stablehlo', source });
  const bytes = await executable.serialize();
  expect((await reportOf('inspect', file('program.bin', bytes))).json).toMatchObject({
    kind: 'executable',
    backend: 'pjrt',
    inputs: [{ dtype: 'float32', shape: [3] }],
  });
  await expect(reportOf('inspect', file('cut.bin', bytes.subarray(0, -1)))).rejects.toThrow(
    /cut\.bin: .*damaged/,
  );
});

test.each([
  ['absent.onnx', undefined, /NOT_FOUND/],
  ['empty.onnx', '', /BAD_FILE: .*is empty/],
  ['page.onnx', '<!doctype html>', /BAD_FILE: .*web page/],
  ['cut.onnx', sampleModel().subarray(0, 50), /BAD_FILE/],
])('refuses %s', async (name, contents, message) => {
  await expect(reportOf('inspect', file(name, contents))).rejects.toThrow(message);
});
