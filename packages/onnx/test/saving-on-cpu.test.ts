// On cpu a saved model is the model's own files, and holds no code.

import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createClient, hostTensor } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { afterAll, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { describeModel } from '../src/tools.js';
import { expectClose, failure, openPeer, client as pjrt, random, runHere } from './peer.js';

const folder = await mkdtemp(join(tmpdir(), 'tensorport-saved-'));
const client = await createClient(cpu);
afterAll(() => Promise.all([client.dispose(), rm(folder, { recursive: true })]));

const at = (name) => join(folder, name);

/** Its result's size depends on data, which no compiled file could hold. */
function positives(weights) {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['n', weights.shape[0]]);
  const y = graph.apply('Relu', [graph.apply('MatMul', [x, graph.weight(weights)])]);
  graph.node('Identity', [y], ['y']);
  graph.node('NonZero', [graph.apply('Floor', [y])], ['places']);
  graph.output('y', 'float32');
  graph.output('places', 'int64');
  return graph.toModel();
}

async function expectSameAs(model, bytes, depth) {
  await using peer = await openPeer(bytes);
  for (const rows of [1, 3]) {
    // Whole numbers keep every sum exact, so both sides find the same places.
    const x = hostTensor('float32', [rows, depth], Array.from(random([rows, depth], 'int8').data));
    expectClose(await runHere(model, { x }), await peer.run({ x }));
  }
}

function wholeWeights(shape) {
  return hostTensor('float32', shape, Array.from(random(shape, 'int8', 2).data));
}

test.for([
  ['small', [8, 5]],
  ['mapped', [1024, 4200]],
])('a %s file is saved whole, and takes any shape once its source is gone', async ([, shape]) => {
  const bytes = positives(wholeWeights(shape));
  await writeFile(at('model.onnx'), bytes);
  await using original = await loadModel(at('model.onnx'), { client });
  await expectSameAs(original, bytes, shape[0]);
  await writeFile(at('model.onnx'), 'overwritten');
  await original.save(at('model.tpm'));

  expect((await readFile(at('model.tpm'))).includes(bytes)).toBe(true);
  await using saved = await loadModel(at('model.tpm'));
  expect(saved.client.backend).toBe('cpu');
  await saved.save(at('model.tpm'), { shapes: [{ x: [1, shape[0]] }] });
  await using again = await loadModel(at('model.tpm'), { client });
  await expectSameAs(again, bytes, shape[0]);
});

test('external data goes into the file', async () => {
  const { data, ...type } = wholeWeights([64, 32]);
  const source = positives({ ...type, external: { location: 'data', offset: 3 } });
  const externalData = { data: Buffer.concat([Buffer.alloc(3), Buffer.from(data.buffer)]) };
  await using original = await loadModel(source, { client, externalData });
  await original.save(at('external.tpm'));
  await using saved = await loadModel(at('external.tpm'), { client });
  await expectSameAs(saved, positives({ ...type, data }), 64);
  expect(await describeModel(at('external.tpm'))).toMatchObject({
    backend: 'cpu',
    weights: { count: 1, byteLength: data.byteLength },
    programs: [],
  });
});

test('it keeps the precision that it was saved with', async () => {
  const feeds = { x: random([2, 64]) };
  const bytes = positives(random([64, 32]));
  await using narrow = await loadModel(bytes, { client, precision: 'bfloat16' });
  await using wide = await loadModel(bytes, { client });
  await narrow.save(at('narrow.tpm'));
  await using saved = await loadModel(at('narrow.tpm'), { client });
  expect(await runHere(saved, feeds)).toEqual(await runHere(narrow, feeds));
  expect(await runHere(saved, feeds)).not.toEqual(await runHere(wide, feeds));
});

test('damage is a bad file, and another backend is incompatible', async () => {
  await using original = await loadModel(positives(random([8, 5])), { client });
  await original.save(at('whole.tpm'));
  await expect(loadModel(at('whole.tpm'), { client: pjrt })).rejects.toMatchObject(
    failure('INCOMPATIBLE_ARTIFACT', 'cpu', 'pjrt'),
  );
  const bytes = await readFile(at('whole.tpm'));
  bytes[bytes.length - 100] ^= 1;
  await expect(loadModel(bytes, { client, allowSaved: true })).rejects.toMatchObject(
    failure('BAD_FILE', 'checksum'),
  );
});

test('the sample of version 2 runs', async () => {
  // Users keep such files, so every later release must open this one. Never write it again.
  const path = fileURLToPath(new URL('samples/version-2.tpm', import.meta.url));
  await using saved = await loadModel(path);
  await expectSameAs(saved, positives(wholeWeights([64, 32])), 64);
});
