import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { openWeights } from '@tensorport/weights-mmap';
import { expect, test } from 'vitest';
import { reportOf, scratch } from './command-line.js';

const NAMES = ['../escaped.npy', '--output=flag.json', 'a"\n\0b', '__proto__'];

const file = scratch();

test("a model's names stay inside the files that the command line names", async () => {
  const graph = new GraphBuilder();
  graph.input('x', 'float32', ['../size']);
  for (const name of NAMES) {
    graph.node('Identity', ['x'], [name]);
    graph.output(name, 'float32');
  }
  mkdirSync(file('out'));
  const model = file('model.onnx', graph.toModel());
  const outputs = [
    file('out/all.safetensors'),
    file('out/all.json'),
    `${NAMES[0]}=${file('out/one.npy')}`,
  ];
  await reportOf('run', model, '-i', file('x.json', '[1]'), ...outputs.flatMap((to) => ['-o', to]));
  await reportOf('compile', model, '-s', '../size=2', '-o', file('out/model.tpm'));

  expect(readdirSync(file('.')).sort()).toEqual(['model.onnx', 'out', 'x.json']);
  expect(readdirSync(file('out')).sort()).toEqual([
    'all.json',
    'all.safetensors',
    'model.tpm',
    'one.npy',
  ]);
  expect(Object.keys(JSON.parse(readFileSync(file('out/all.json'), 'utf8')))).toEqual(NAMES);
  using weights = await openWeights(file('out/all.safetensors'));
  expect(weights.names).toEqual(NAMES);
});
