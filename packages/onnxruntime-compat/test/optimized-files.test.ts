import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GraphBuilder } from '@tensorport/onnx-builder';
import peer from 'onnxruntime-node';
import { expect, test } from 'vitest';
import ours from '../src/index.js';
import { contentsOf, folder, open, sampleFeeds, sampleModel } from './peer.js';

const at = (name) => join(folder, name);

async function answersOf(ort, source, options = {}) {
  return contentsOf(await (await open(ort, source, options)).run(sampleFeeds(ort)));
}

const expected = () => answersOf(peer, sampleModel());

async function expectBothLoad(path, answers) {
  for (const ort of [ours, peer]) expect(await answersOf(ort, path)).toEqual(answers);
}

test('an .ort file loads from a path and from bytes, and is written under either name', async () => {
  await open(peer, sampleModel(), { optimizedModelFilePath: at('theirs.ort') });
  expect(await answersOf(ours, readFileSync(at('theirs.ort')))).toEqual(await expected());
  for (const name of ['theirs.ort', 'again.ort', 'again.onnx']) {
    await open(ours, at('theirs.ort'), { optimizedModelFilePath: at(name) });
    await expectBothLoad(at(name), await expected());
  }
});

test('a model may be written over itself', async () => {
  writeFileSync(at('own.onnx'), sampleModel());
  const options = { optimizedModelFilePath: at('own.onnx') };
  expect(await answersOf(ours, at('own.onnx'), options)).toEqual(await expected());
  await expectBothLoad(at('own.onnx'), await expected());
});

test('ONNX that is written under a name in .ort loads here, and in the peer as bytes', async () => {
  await open(ours, sampleModel(), { optimizedModelFilePath: at('named.ort') });
  expect(await answersOf(ours, at('named.ort'))).toEqual(await expected());
  expect(await answersOf(peer, readFileSync(at('named.ort')))).toEqual(await expected());
});

test('the file holds the external data of a model that came as bytes', async () => {
  const graph = new GraphBuilder();
  const bias = graph.weight({ dtype: 'float32', shape: [2], external: { location: 'bias.bin' } });
  graph.node('Add', [graph.input('x', 'float32', ['rows', 2]), bias], ['sum']);
  graph.output('sum', 'float32');
  const data = new Uint8Array(Float32Array.of(10, 20).buffer);
  const options = { optimizedModelFilePath: at('whole.onnx') };
  await open(ours, graph.toModel(), { ...options, externalData: [{ path: 'bias.bin', data }] });
  await expectBothLoad(at('whole.onnx'), (await expected()).slice(0, 1));
});

test('nothing is written for a bad model, and a bad place is an error', async () => {
  const options = { optimizedModelFilePath: at('never.onnx') };
  await expect(open(ours, sampleModel().subarray(0, 30), options)).rejects.toThrow();
  expect(existsSync(at('never.onnx'))).toBe(false);
  mkdirSync(at('folder.onnx'));
  for (const name of ['missing/model.onnx', 'folder.onnx']) {
    await expect(open(ours, sampleModel(), { optimizedModelFilePath: at(name) })).rejects.toThrow(
      `${at(name)} cannot be written`,
    );
  }
});
