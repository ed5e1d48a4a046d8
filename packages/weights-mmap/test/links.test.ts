import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { openWeights } from '../src/index.js';
import { expectError, folderWith, vector } from './samples.js';

/** It serves as a shard, and as external data from its byte 64 on. */
const part = vector('w', [1, 2]);

function onnxNaming(location) {
  const graph = new GraphBuilder();
  graph.weight({ dtype: 'float32', shape: [2], external: { location, offset: 64 } }, 'w');
  return graph.toModel();
}
const indexNaming = (location) => JSON.stringify({ weight_map: { w: location } });

function treeOf(files, links) {
  const root = folderWith(files);
  for (const [name, target] of Object.entries<string>(links)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    symlinkSync(target.replace(/^\//, `${root}/`), join(root, name));
  }
  return root;
}

async function valuesIn(source, options?) {
  using weights = await openWeights(source, options);
  return [...weights.get('w').data];
}

const REPOSITORY = 'hub/models--a--b';
const SNAPSHOT = `${REPOSITORY}/snapshots/123`;

describe.each([
  ['external data', onnxNaming],
  ['a shard', indexNaming],
])('%s', (_, naming) => {
  const model = naming('in/part');

  test.each([
    ['a link inside the folder', { 'up/model': model, 'up/x': part }, { 'up/in/part': '../x' }],
    ['a linked folder', { 'v2/model': model, 'v2/in/part': part }, { up: 'v2' }],
    ['a linked model', { model, 'up/in/part': part }, { 'up/model': '/model' }],
    [
      "a subfolder of a cache's snapshot",
      { [`${REPOSITORY}/blobs/1`]: model, [`${REPOSITORY}/blobs/2`]: part },
      {
        up: `${SNAPSHOT}/onnx`,
        [`${SNAPSHOT}/onnx/model`]: '../../../blobs/1',
        [`${SNAPSHOT}/onnx/in/part`]: '../../../../blobs/2',
      },
    ],
  ])('opens through %s', async (_, files, links) => {
    expect(await valuesIn(join(treeOf(files, links), 'up/model'))).toEqual([1, 2]);
  });

  test.each([
    ['a relative link', { 'up/model': model, x: part }, { 'up/in/part': '../../x' }],
    ['an absolute link', { 'up/model': model, x: part }, { 'up/in/part': '/x' }],
    ['a link on the way', { 'up/model': model, 'out/part': part }, { 'up/in': '../out' }],
    ['two links', { 'up/model': model, x: part }, { 'up/in/part': 'next', 'up/in/next': '/x' }],
    ['a longer name', { 'up/model': model, 'up2/part': part }, { 'up/in': '../up2' }],
    ['blobs nearby', { 'up/model': model, 'blobs/part': part }, { 'up/in': '../blobs' }],
    [
      "the folder of the model's own link",
      { 'out/model': model, 'out/part': part },
      { 'up/model': '/out/model', 'up/in': '/out' },
    ],
    [
      'blobs that are a link',
      { 'out/1': model, 'out/2': part },
      {
        up: SNAPSHOT,
        [`${REPOSITORY}/blobs`]: '/out',
        [`${SNAPSHOT}/model`]: '../../blobs/1',
        [`${SNAPSHOT}/in/part`]: '../../../blobs/2',
      },
    ],
    [
      'a blob that is a link',
      { [`${REPOSITORY}/blobs/1`]: model, x: part },
      {
        up: SNAPSHOT,
        [`${REPOSITORY}/blobs/2`]: '/x',
        [`${SNAPSHOT}/model`]: '../../blobs/1',
        [`${SNAPSHOT}/in/part`]: '../../../blobs/2',
      },
    ],
    [
      "another repository's blobs",
      { [`${REPOSITORY}/blobs/1`]: model, 'hub/models--c--d/blobs/2': part },
      {
        up: SNAPSHOT,
        [`${SNAPSHOT}/model`]: '../../blobs/1',
        [`${SNAPSHOT}/in/part`]: '/hub/models--c--d/blobs/2',
      },
    ],
  ])('does not leave its folder by %s', (_, files, links) =>
    expectError(
      valuesIn(join(treeOf(files, links), 'up/model')),
      'BAD_FILE',
      '"in/part"',
      'symbolic link',
    ),
  );

  test('whose link is a loop is a bad file', () => {
    const root = treeOf({ model }, { 'in/part': 'part' });
    return expectError(valuesIn(join(root, 'model')), 'BAD_FILE', 'in/part');
  });
});

test('a folder given as externalData confines too, and a file given by name is trusted', async () => {
  const root = treeOf(
    { [`${REPOSITORY}/blobs/2`]: part },
    { [`${SNAPSHOT}/part`]: '../../blobs/2', 'up/part': `/${REPOSITORY}/blobs/2` },
  );
  const open = (externalData) => valuesIn(onnxNaming('part'), { externalData });
  expect(await open(join(root, SNAPSHOT))).toEqual([1, 2]);
  expect(await open({ part: join(root, 'up/part') })).toEqual([1, 2]);
  await expectError(open(join(root, 'up')), 'BAD_FILE', 'symbolic link');
});

test('the checkpoint that is found in a folder does not lead out of it', async () => {
  const blob = `${REPOSITORY}/blobs/2`;
  const root = treeOf(
    { [blob]: part },
    { [`${SNAPSHOT}/model.safetensors`]: '../../blobs/2', 'up/model.safetensors': `/${blob}` },
  );
  expect(await valuesIn(join(root, SNAPSHOT))).toEqual([1, 2]);
  expect(await valuesIn(join(root, 'up/model.safetensors'))).toEqual([1, 2]);
  await expectError(valuesIn(join(root, 'up')), 'BAD_FILE', 'symbolic link');
});
