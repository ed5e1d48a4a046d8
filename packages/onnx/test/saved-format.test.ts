import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import { createClient } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { describeModel } from '../src/tools.js';
import { client, failure, load, random, runHere } from './peer.js';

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
