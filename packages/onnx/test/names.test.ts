// A backend learns of a model only through `compile`. If its programs and options are the same
// whatever the file calls things, then no name can become program text, a flag or a cache's path.

import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import pjrt from '@tensorport/pjrt';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, random, runHere, useEmptyCache } from './peer.js';

const tame = (role) => role;
const hostile = (role) => `--flag=../../${role}"\n} @main(%0) // \0 $(x) \\`;

/** A field of ModelProto with one pair of metadata. */
function metadata(key, value) {
  const field = (number, bytes) => Buffer.concat([Buffer.of(number * 8 + 2, bytes.length), bytes]);
  return field(14, Buffer.concat([field(1, Buffer.from(key)), field(2, Buffer.from(value))]));
}

/** Has a name of each kind. A node is named after its first output. */
function modelWith(name) {
  const graph = new GraphBuilder(name('value'));
  const body = new GraphBuilder(name('local'));
  const alpha = { reference: name('attribute'), like: { float: 0 } };
  const operator = `${name('domain')}.${name('function').replaceAll('.', '')}`;
  graph.define(operator, body, {
    inputs: [name('parameter')],
    outputs: [body.apply('LeakyRelu', [name('parameter')], { alpha })],
    defaults: { [name('attribute')]: { float: 0.5 } },
  });
  const table = graph.weight(random([5, 16]), name('initializer'));
  const rows = graph.apply('Gather', [table, graph.input(name('input'), 'int64', [name('size')])]);
  const mixed = graph.apply('MatMul', [graph.apply(operator, [rows]), random([16, 4])]);
  const branch = new GraphBuilder(name('branch'));
  branch.output(branch.apply('Neg', [mixed]), 'float32');
  const branches = { then_branch: branch, else_branch: branch };
  graph.node('If', [hostTensor('bool', [], [1])], [name('output')], branches);
  graph.output(name('output'), 'float32', [name('size'), 4]);
  return Buffer.concat([graph.toModel(), metadata(name('key'), name('text'))]);
}

test.each([pjrt, iree])(
  '$name is given the same whatever a model calls things',
  async (backend) => {
    await useEmptyCache();
    const folder = await mkdtemp(join(tmpdir(), 'tensorport-names-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    await using client = await createClient(backend);
    const compile = vi.spyOn(client, 'compile');

    const observe = async (name) => {
      compile.mockClear();
      const path = join(folder, 'model.tpm');
      await using model = await loadModel(modelWith(name), { client });
      await model.save(path, { shapes: [{ [name('input')]: [3] }], exact: true });
      await using saved = await loadModel(path, { client });
      const outputs = await runHere(saved, { [name('input')]: ints(4, 0, 2) });
      return {
        output: outputs[name('output')],
        compiles: compile.mock.calls.map(([program, { constants, signal, ...options } = {}]) => ({
          program,
          options,
        })),
        files: await readdir(folder),
        cached: await readdir(process.env.TENSORPORT_COMPILE_CACHE, { recursive: true }),
      };
    };
    const expected = await observe(tame);
    expect(expected.compiles.length).toBeGreaterThan(0);
    expect(expected.output.shape).toEqual([3, 4]);
    expect(await observe(hostile)).toEqual(expected);
  },
);

test('a run is given the same text, and an error escapes the names', async () => {
  const compile = vi.spyOn(client, 'compile');
  onTestFinished(() => compile.mockRestore());
  const programsOf = async (name) => {
    compile.mockClear();
    await using model = await loadModel(modelWith(name), { client });
    const error = await model.run({ [name('input')]: ints(9, 0) }).catch((thrown) => thrown);
    expect(error.message).toMatch(/^INVALID_ARGUMENT: node \P{Cc}+ but is 9\.$/u);
    return compile.mock.calls.map(([program]) => program);
  };
  expect(await programsOf(hostile)).toEqual(await programsOf(tame));
});

test.each(['__proto__', 'constructor', 'then'])('an input or an output may be %s', async (name) => {
  for (const [input, output] of [
    [name, 'y'],
    ['x', name],
  ]) {
    const graph = new GraphBuilder();
    graph.node('Neg', [graph.input(input, 'int64', [name])], [output]);
    graph.output(output, 'int64', [name]);
    await using model = await loadModel(graph.toModel(), { client });
    await expect(model.run({})).rejects.toThrow('is missing');
    using outputs = await model.run({ [input]: ints(1, 2) });
    expect(Object.keys(outputs)).toEqual([output]);
    expect([...(await outputs[output].read())]).toEqual([-1n, -2n]);
  }
});
