import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import { createClient, hostTensor } from '@tensorport/core';
import { cpuFeatures, readEnvelope } from '@tensorport/core/backend';
import iree from '@tensorport/iree';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { describeModel } from '../src/tools.js';
import { kernelSample } from './kernel-sample.js';
import { client, expectClose, failure, load, openPeer, random, runHere } from './peer.js';

describe('the sample of version 1', async () => {
  // Users keep such files, so every later release must open this one. Never write it again.
  const path = fileURLToPath(new URL('samples/version-1.tpm', import.meta.url));
  const needs = { runtime: 'IREE 3.14.0 on cpu', features: ['linux-x64'] };
  const onIree = await createClient(iree);
  afterAll(() => onIree.dispose());

  /** Has the client claim this runtime and these features until the test ends. */
  function pretend(fingerprint) {
    const spy = vi.spyOn(onIree, 'fingerprint', 'get').mockReturnValue(fingerprint);
    onTestFinished(() => spy.mockRestore());
  }

  test('passes its checksums, and describes itself', async () => {
    expect(await describeModel(path)).toMatchObject({
      backend: 'iree',
      inputs: [{ name: 'ids', dtype: 'int64', shape: ['n'] }],
      outputs: [{ name: 'y', dtype: 'float32', shape: ['n'] }],
      shapes: [{ ids: [4] }],
      weights: { count: 1, byteLength: 64 },
      programs: [needs],
    });
  });

  test('gives any machine its guards and its weights', async () => {
    pretend(needs);
    const loads = vi.spyOn(onIree, 'loadExecutable').mockRejectedValue(new Error('far enough'));
    onTestFinished(() => loads.mockRestore());
    await using model = await loadModel(path, { client: onIree });
    await expect(model.warmUp([{ ids: [5] }])).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '[1 to 4]'),
    );
    await expect(model.warmUp([{ ids: [4] }])).rejects.toThrow('far enough');
    const [[, { constants }]] = loads.mock.calls;
    expect([...(await constants[0].read())]).toEqual(
      Array.from({ length: 16 }, (_, at) => 10 * (at + 1)),
    );
  });

  test('runs where its code does', async ({ skip }) => {
    const { runtime, features } = onIree.fingerprint;
    skip(
      runtime !== needs.runtime || !features.includes(needs.features[0]),
      `it is for ${needs.runtime}, on x64`,
    );
    await using model = await loadModel(path);
    expect([...(await runHere(model, { ids: ints(2, 0) })).y.data]).toEqual([30, 10]);
  });

  test.each([
    [{ ...needs, features: ['linux-arm64'] }, 'needs linux-x64'],
    [{ ...needs, runtime: 'IREE 9' }, 'the client runs IREE 9'],
  ])('is refused at load by another processor or runtime (%#)', async (fingerprint, text) => {
    pretend(fingerprint);
    await expect(loadModel(path, { client: onIree })).rejects.toMatchObject(
      failure('INCOMPATIBLE_ARTIFACT', 'version-1.tpm', text),
    );
  });
});

// The first release wrote these two. Never write them again.
describe('the samples of version 1 for pjrt', () => {
  const sample = (name) => fileURLToPath(new URL(`samples/${name}`, import.meta.url));

  /** Only XLA's build and the CPU's instructions count: a change of ours must never refuse them. */
  async function whyForeign({ runtime, features }) {
    const pluginOf = (text) => text.split(', kernels')[0];
    if (pluginOf(runtime) !== pluginOf(client.fingerprint.runtime)) return `it is for ${runtime}`;
    const own = await cpuFeatures();
    const lacking = features.filter(
      (name) => !name.startsWith('tensorport_') && !own.includes(name),
    );
    return lacking.length > 0 && `this CPU lacks ${lacking.join(', ')}`;
  }

  test('a model that calls each kernel still runs', async ({ skip }) => {
    const path = sample('version-1-pjrt.tpm');
    const reason = await whyForeign((await describeModel(path)).programs[0]);
    if (reason) skip(reason);
    const feeds = { x: random([1, 2, 5, 8]), codes: random([3, 16], 'uint8') };
    await using model = await loadModel(path);
    await using peer = await openPeer(kernelSample().toModel());
    expectClose(await runHere(model, feeds), await peer.run(feeds), { absolute: 1e-4 });
  });

  test('an executable still runs', async ({ skip }) => {
    const saved = readFileSync(sample('version-1-pjrt.bin'));
    const reason = await whyForeign((await readEnvelope(saved, undefined)).header);
    if (reason) skip(reason);
    using product = await client.loadExecutable(saved);
    const x = hostTensor('float32', [4], [1, 2, 3, 4]);
    using outputs = await product.run([x, x]);
    expect([...(await outputs[0].read())]).toEqual([1, 4, 9, 16]);
  });
});

describe('a header that passes its checksum, but disagrees with its code', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-saved-'));
  const graph = new GraphBuilder();
  graph.node('Gather', [random([50, 4]), graph.input('ids', 'int64', ['n'])], ['y']);
  graph.output('y', 'float32');
  await using original = await load(graph);
  await original.save(join(folder, 'model'), { shapes: [{ ids: [2] }] });
  const bytes = readFileSync(join(folder, 'model'));
  rmSync(folder, { recursive: true });

  function withVariant(change) {
    const aligned = (offset) => Math.ceil(offset / 64) * 64;
    const end = 24 + bytes.readUInt32LE(20);
    const header = JSON.parse(bytes.toString('utf8', 24, end));
    change(header.variants[0]);
    const json = Buffer.from(JSON.stringify(header));
    const head = Buffer.concat([bytes.subarray(0, 24), json], aligned(24 + json.length));
    head.writeUInt32LE(json.length, 20);
    head.writeUInt32LE(crc32(head.subarray(16)), 12);
    return Buffer.concat([head, bytes.subarray(aligned(end))]);
  }

  test.each([
    ['on a size', (variant) => variant.guards.splice(0), ints(1, 2, 3)],
    ['on the inputs', ({ program }) => program.inputs.push('ids', 'ids'), ints(1, 2)],
    ['on the outputs', ({ program }) => program.outputs.push('z'), ints(1, 2)],
    ['on the checks', ({ program }) => program.checks.splice(0), ints(1, 2)],
  ])('%s is a bad file', async (_, change, ids) => {
    await using model = await loadModel(withVariant(change), { client, allowSaved: true });
    await expect(model.run({ ids })).rejects.toMatchObject(failure('BAD_FILE', 'disagree'));
  });
});
