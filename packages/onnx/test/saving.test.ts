import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { fetched } from './fetched.js';
import { client, expectClose, failure, listen, load, openPeer, random, runHere } from './peer.js';
import { tokens } from './tokens.js';

const folder = await mkdtemp(join(tmpdir(), 'tensorport-saving-'));
const onIree = await createClient(iree);
afterAll(() => Promise.all([onIree.dispose(), rm(folder, { recursive: true })]));

let fileCount = 0;
async function save(model, shapes, options?) {
  const path = join(folder, `${fileCount++}.tpm`);
  await model.save(path, { shapes, ...options });
  return path;
}

/** Looks up rows, mixes them, and takes every other one, whose count is a quotient. */
function lookup() {
  const graph = new GraphBuilder();
  const rows = graph.apply('Gather', [random([50, 64]), graph.input('ids', 'int64', ['n'])]);
  const mixed = graph.apply('MatMul', [rows, random([64, 512], 'float32', 2)]);
  graph.node('Softmax', [mixed], ['y'], { axis: 0 });
  graph.node('Slice', [rows, ints(0), ints(1e9), ints(0), ints(2)], ['even']);
  graph.node('Identity', ['ids'], ['echo']);
  graph.output('y', 'float32', ['n', 512]);
  graph.output('even', 'float32');
  graph.output('echo', 'int64', ['n']);
  return graph;
}
const ids = (n) => ({ ids: ints(...Array.from({ length: n }, (_, at) => (at * 7) % 50)) });

const original = await load(lookup());
const path = await save(original, [{ ids: [40] }, { ids: [6] }]);
const bytes = await readFile(path);

async function expectPeersResults(model, source, calls) {
  await using peer = await openPeer(source);
  for (const feeds of calls) {
    expectClose(await runHere(model, feeds), await peer.run(feeds), {
      absolute: 1e-4,
      relative: 0,
    });
  }
}

describe('machine code is not run unasked', () => {
  test.for(['a.onnx', 'upload', 'b.tpm.bin', 'c.TPM'])('from the name %s', async (name) => {
    const disguised = join(folder, name);
    await writeFile(disguised, bytes);
    for (const source of [disguised, pathToFileURL(disguised)]) {
      await expect(loadModel(source, { client })).rejects.toMatchObject(
        failure('BAD_FILE', name, 'machine code', 'allowSaved: true'),
      );
    }
    await using model = await loadModel(disguised, { client, allowSaved: true });
    await expectPeersResults(model, lookup().toModel(), [ids(3)]);
  });

  test('from bytes, or from any name with allowSaved: false', async () => {
    const refusal = failure('BAD_FILE', 'machine code');
    await expect(loadModel(bytes, { client })).rejects.toMatchObject(refusal);
    await expect(loadModel(path, { client, allowSaved: false })).rejects.toMatchObject(refusal);
  });

  test('from a name for ONNX, which a save refuses', async () => {
    const [source, onnx] = [join(folder, 'source.onnx'), lookup().toModel()];
    await writeFile(source, onnx);
    await expect(original.save(source, { shapes: [{ ids: [6] }] })).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'source.onnx', '.tpm'),
    );
    expect((await readFile(source)).equals(onnx)).toBe(true);
  });
});

describe('a saved model', () => {
  test.for([
    ['a path', path],
    ['a URL', pathToFileURL(path)],
    ['bytes', bytes, true],
  ])(
    'opens from %s, and runs every smaller size with no trace or compile',
    async ([, source, allowSaved]) => {
      using compiles = listen('tensorport:compile');
      using traces = listen('tensorport:trace');
      await using model = await loadModel(source, { client, allowSaved });
      expect([model.inputs, model.outputs]).toEqual([original.inputs, original.outputs]);
      await expectPeersResults(model, lookup().toModel(), [1, 2, 5, 6, 7, 40].map(ids));
      expect([compiles.messages, traces.messages]).toEqual([[], []]);
    },
  );

  test('loads the smallest executable that fits, at its first use', async () => {
    await using own = await createClient('pjrt');
    const loads = vi.spyOn(own, 'loadExecutable');
    await using model = await loadModel(path, { client: own });
    expect(loads).not.toHaveBeenCalled();
    await model.warmUp([{ ids: [3] }]);
    expect(Object.keys(await runHere(model, ids(6), { outputs: ['y'] }))).toEqual(['y']);
    await runHere(model, ids(7));
    const sizes = loads.mock.settledResults.map(({ value }) => value.inputs[0].shape);
    expect(sizes).toEqual([[6], [40]]);
  });

  test('holds each weight once, and lends it to the device in place', async () => {
    const single = await stat(await save(original, [{ ids: [40] }]));
    expect(bytes.length - single.size).toBeLessThan(64 * 512 * 4);
    await using own = await createClient('pjrt');
    const place = own.tensor.bind(own);
    const tensors = vi.spyOn(own, 'tensor');
    tensors.mockImplementation((host) => place(host, { copy: 'never' }));
    await using model = await loadModel(path, { client: own });
    await model.warmUp([{ ids: [6] }]);
    const count = tensors.mock.calls.length;
    await model.warmUp([{ ids: [40] }]);
    expect([count > 0, tensors.mock.calls.length]).toEqual([true, count]);
  });

  test('refuses a larger input, an empty one and a bad index, and works afterwards', async () => {
    await using model = await loadModel(path, { client });
    const takes = '"ids" [1 to 6]; or "ids" [1 to 40]';
    await expect(model.run(ids(41))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', takes, 'got "ids" [41]'),
    );
    await expect(model.warmUp([{ ids: [0] }])).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', takes, 'got "ids" [0]'),
    );
    await expect(model.run({ ids: ints(1, 50) })).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Gather)', '49', '50'),
    );
    await expectPeersResults(model, lookup().toModel(), [ids(3)]);
  });

  test('takes an optional input if it was saved with one, and needs no program', async () => {
    const graph = new GraphBuilder();
    graph.input('x', 'float32');
    graph.input('bias', 'float32', [2]);
    graph.weight(hostTensor('float32', [2], [1, 2]), 'bias');
    graph.node('Identity', ['bias'], ['y']);
    graph.output('y', 'float32');
    await using model = await load(graph);
    await using saved = await loadModel(await save(model, [{ x: [3] }, { x: [3], bias: [2] }]));
    const [x, bias] = [random([3]), random([2])];
    expect([...(await runHere(saved, { x })).y.data]).toEqual([1, 2]);
    expect((await runHere(saved, { x, bias })).y).toEqual(bias);
    await expect(saved.run({ x: random([1, 1]) })).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'got "x" [1, 1]'),
    );
  });

  test('for a generic CPU runs on the backend that it names', async () => {
    await using model = await loadModel(lookup().toModel(), { client: onIree });
    const file = await save(model, [{ ids: [6] }], { target: { cpu: 'generic' } });
    await using saved = await loadModel(file);
    expect(saved.client.backend).toBe('iree');
    await expectPeersResults(saved, lookup().toModel(), [ids(5)]);
  });
});

describe('a file that is not as it was saved', () => {
  const open = (source) => loadModel(source, { client, allowSaved: true });
  const bodyAt = Math.ceil((24 + bytes.readUInt32LE(20)) / 64) * 64;
  const places = [...Array(26).keys(), 300, bodyAt - 1, bodyAt, bodyAt + 999, bytes.length - 1];

  test('is refused, wherever a bit is flipped', async () => {
    for (const at of places) {
      const code = at >= 8 && at < 12 ? 'INCOMPATIBLE_ARTIFACT' : 'BAD_FILE';
      const flipped = bytes.map((byte, index) => (index === at ? byte ^ 4 : byte));
      await expect(open(flipped), `byte ${at}`).rejects.toMatchObject({ code });
    }
  });

  test('is refused, wherever it is cut', async () => {
    for (const at of places.filter((at) => at >= 8)) {
      await expect(open(bytes.subarray(0, at))).rejects.toMatchObject(
        failure('BAD_FILE', 'cut short'),
      );
    }
  });

  test('or is for another backend, is refused', () =>
    expect(loadModel(path, { client: onIree })).rejects.toMatchObject(
      failure('INCOMPATIBLE_ARTIFACT', 'pjrt', 'iree'),
    ));
});

describe('a save that fails', () => {
  const shapes = [{ ids: [6] }];

  test('leaves the old file whole, and nothing beside it', async ({ onTestFinished }) => {
    const home = await mkdtemp(join(folder, 'home-'));
    const old = join(home, 'model.tpm');
    await writeFile(old, 'old');
    // Weights are read from the device only once the new file is being written.
    using probe = await client.tensor(ints(1));
    const controller = new AbortController();
    const read = vi.spyOn(Object.getPrototypeOf(probe), 'read');
    onTestFinished(() => read.mockRestore());
    read.mockImplementationOnce(async () => {
      controller.abort(new Error('enough'));
      return new Float32Array(1);
    });
    const model = await load(lookup());
    await expect(model.save(old, { shapes, signal: controller.signal })).rejects.toThrow('enough');
    await model.dispose();
    expect(await readFile(old, 'utf8')).toBe('old');

    await mkdir(join(home, 'taken'));
    await expect(original.save(join(home, 'taken'), { shapes })).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'taken cannot be written'),
    );
    expect(await readdir(home)).toEqual(['model.tpm', 'taken']);
  });

  test.each([
    [path, undefined, 'INVALID_ARGUMENT', 'shapes must be'],
    [path, { shapes: [] }, 'INVALID_ARGUMENT', 'shapes must be'],
    [path, { shapes: [{}] }, 'INVALID_ARGUMENT', '"ids" is missing'],
    [path, { shapes, target: 'znver4' }, 'INVALID_ARGUMENT', 'target must be'],
    [path, { shapes, target: { cpu: 'znver4' } }, 'INVALID_ARGUMENT', 'target'],
    [7, { shapes }, 'INVALID_ARGUMENT', 'the path must be'],
    [join(folder, 'absent', 'model.tpm'), { shapes }, 'NOT_FOUND', 'absent'],
  ])('says why (%#)', (to, options, code, text) =>
    expect(original.save(to, options)).rejects.toMatchObject(failure(code, text)),
  );

  test.each([
    ['an input', (name) => name, 'the values of "to"'],
    ['a result', (name, graph) => graph.apply('Abs', [name]), 'cannot be saved'],
  ])('names a shape that depends on %s', async (_, shapeOf, text) => {
    const graph = new GraphBuilder();
    const inputs = [
      graph.input('x', 'float32', [4]),
      shapeOf(graph.input('to', 'int64', [2]), graph),
    ];
    graph.output(graph.apply('Reshape', inputs), 'float32');
    await using model = await load(graph);
    await expect(save(model, [{ x: [4], to: [2] }])).rejects.toMatchObject(
      failure('UNSUPPORTED', text),
    );
  });

  test('says what to do for a model that is saved already, or is on TensorRT', async () => {
    await using saved = await loadModel(path, { client });
    await expect(save(saved, shapes)).rejects.toMatchObject(
      failure('UNSUPPORTED', 'Copy its file'),
    );
    const takingOnnx = { ...client, formats: ['onnx'] };
    await using handedOver = await loadModel(lookup().toModel(), { client: takingOnnx });
    await expect(save(handedOver, shapes)).rejects.toMatchObject(
      failure('UNSUPPORTED', 'buildPlan'),
    );
  });
});

// examples/iree-module does the same on IREE, in an app that has no compiler.
test('a saved MiniLM is within 1e-4 of the peer at smaller shapes', async ({ skip }) => {
  const onnx = await fetched(skip, 'Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx');
  await using model = await loadModel(onnx, { client });
  const largest = Object.fromEntries(model.inputs.map(({ name }) => [name, [3, 24]]));
  await using saved = await loadModel(await save(model, [largest]), { client });
  await expectPeersResults(saved, onnx, [tokens(3, 24), tokens(2, 9), tokens(1, 17), tokens(1, 1)]);
  const uneven = { ...tokens(2, 12), attention_mask: tokens(2, 9).attention_mask };
  await expect(saved.run(uneven)).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', '[1 to 3, 1 to 24]', '[2, 9]', 'disagree'),
  );
});
