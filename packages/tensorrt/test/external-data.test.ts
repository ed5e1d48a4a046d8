import { writeFileSync } from 'node:fs';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type HostTensor, hostTensor } from '@tensorport/core';
import { bytesOf } from '@tensorport/core/backend';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { afterAll, expect, test } from 'vitest';
import { build, buildPlan } from '../src/compile/index.js';
import { openModel } from '../src/compile/model.js';
import { settingsOf } from '../src/compile/settings.js';
import { openLibrary } from '../src/library.js';
import { matrix, oneLayer } from './one-layer.js';
import { planOf, refusal, skipWithoutRtx } from './real-library.js';

skipWithoutRtx();

const folder = await mkdtemp(join(tmpdir(), 'tensorport-external-'));
afterAll(() => rm(folder, { recursive: true }));

const inner = join(folder, 'inner');
await mkdir(join(inner, 'empty'), { recursive: true });
await symlink('../w.bin', join(inner, 'out.bin'));
await symlink('..', join(inner, 'up'));
for (const place of [folder, inner]) await writeFile(join(place, 'w.bin'), matrix(8).data);

const storedIn = (location: string, offset = 0) =>
  oneLayer(1, { dtype: 'float32', shape: [8, 8], external: { location, offset, length: 256 } });

test('is read beside the file, or from the given folder', async () => {
  await writeFile(join(inner, 'external.onnx'), storedIn('w.bin'));
  const inline = await planOf(oneLayer());
  expect(await planOf(join(inner, 'external.onnx'))).toEqual(inline);
  expect(await planOf(storedIn('inner/w.bin'), { externalData: folder })).toEqual(inline);
});

test('is read in a Hugging Face cache, whose files are links to its blobs', async () => {
  const blobs = join(folder, 'models--own--layer/blobs');
  const snapshot = join(blobs, '../snapshots/main');
  for (const place of [blobs, snapshot]) await mkdir(place, { recursive: true });
  const files = { 'model.onnx': storedIn('w.bin'), 'w.bin': matrix(8).data };
  for (const [name, bytes] of Object.entries(files)) {
    await writeFile(join(blobs, `of ${name}`), bytes);
    await symlink(`../../blobs/of ${name}`, join(snapshot, name));
  }
  expect(await planOf(join(snapshot, 'model.onnx'))).toEqual(await planOf(oneLayer()));
});

test('of several files and slices is built from its copy, whatever then happens to them', async () => {
  const [wide, bias] = [matrix(600), hostTensor('float32', [600], matrix(25).data.slice(0, 600))];
  const model = (isExternal: boolean) => {
    const store = (tensor: HostTensor, external: Record<string, string | number>) =>
      isExternal ? { dtype: tensor.dtype, shape: tensor.shape, external } : tensor;
    const graph = new GraphBuilder();
    const x = graph.input('x', 'float32', [1, 600]);
    const biases = graph.weight(store(bias, { location: 'b', offset: 12 }));
    const product = graph.apply('MatMul', [x, graph.weight(store(wide, { location: 'a' }))]);
    graph.node('Add', [product, biases], ['y']);
    graph.output('y', 'float32', [1, 600]);
    return graph.toModel();
  };
  const inline = await planOf(model(false));
  const source = model(true);
  const contents = {
    a: bytesOf(wide.data),
    b: Buffer.concat([Buffer.alloc(12), bytesOf(bias.data)]),
  };
  for (const [name, bytes] of Object.entries(contents)) await writeFile(join(folder, name), bytes);

  const library = await openLibrary();
  using ofFolder = await openModel(library.addon, source, { folder }, undefined);
  using ofMemory = await openModel(library.addon, source, { contents }, undefined);
  writeFileSync(join(folder, 'a'), '');
  contents.a.fill(0);
  expect(ofFolder.external?.digest).toBe(ofMemory.external?.digest);
  for (const opened of [ofFolder, ofMemory]) {
    using plan = await build(library, opened, settingsOf({}), {});
    expect(inline.equals(plan.bytes)).toBe(true);
  }
});

test.for([
  ['an absolute location', storedIn(join(folder, 'w.bin')), 'BAD_FILE', /"w".*outside/],
  ['a location that climbs out', storedIn('../w.bin'), 'BAD_FILE', /outside/],
  ['a missing file', storedIn('none.bin'), 'NOT_FOUND', /none\.bin/],
  ['a link out of the folder', storedIn('out.bin'), 'BAD_FILE', /symbolic link/],
  ['a linked folder', storedIn('up/w.bin'), 'BAD_FILE', /symbolic link/],
  ['a folder', storedIn('empty'), 'BAD_FILE', /not a file/],
  ['a range past the end', storedIn('w.bin', 4), 'BAD_FILE', /past the end of its 256/],
] as const)('is refused with %s', async ([, model, code, message]) => {
  const building = buildPlan(model, { externalData: inner });
  await expect(building).rejects.toMatchObject(refusal(code, message));
});

test('of bytes needs its folder', async () => {
  const expected = refusal('INVALID_ARGUMENT', /externalData/);
  await expect(buildPlan(storedIn('w.bin'))).rejects.toMatchObject(expected);
});
