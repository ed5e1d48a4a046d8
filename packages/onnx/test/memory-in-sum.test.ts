// Models and runs that pass the limit only together.

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import pjrt from '@tensorport/pjrt';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';

const MIB = 2 ** 20;

async function open(backend, byteLength) {
  const limit = vi.spyOn(process, 'constrainedMemory').mockReturnValue(byteLength);
  const client = await createClient(backend).finally(() => limit.mockRestore());
  onTestFinished(() => client.dispose());
  return client;
}

/** What other files of this process have left in use, which a refusal tells. */
async function bytesLeftOver() {
  await using client = await open(pjrt, 1);
  const { message } = await client.buffer(Uint8Array.of(1)).catch((error) => error);
  return Number(/of which (\d+)/.exec(message)?.[1] ?? 0);
}

describe.for([
  ['PJRT', pjrt],
  ['IREE', iree],
])('on %s', ([, backend]) => {
  test("a model's weights count once, from its loading to its disposal", async () => {
    const client = await open(backend, (await bytesLeftOver()) + 64 * MIB);
    const graph = new GraphBuilder();
    const table = hostTensor('float32', [10 * MIB], new Float32Array(10 * MIB).fill(2));
    graph.node('Gather', [table, graph.input('at', 'int64', [1])], ['y']);
    graph.output('y', 'float32', [1]);
    const folder = await mkdtemp(join(tmpdir(), 'tensorport-memory-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, 'model.onnx'), graph.toModel());
    const model = await loadModel(join(folder, 'model.onnx'), { client });
    const upload = () => client.buffer(new Uint8Array(30 * MIB));
    await expect(upload()).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
    using outputs = await model.run({ at: ints(5) });
    expect([...(await outputs.y.read())]).toEqual([2]);
    await model.dispose();
    await upload();
  });

  test('runs whose padded inputs do not fit together all finish', async () => {
    const client = await open(backend, (await bytesLeftOver()) + 64 * MIB);
    const graph = new GraphBuilder();
    graph.node('Neg', [graph.input('x', 'float32', ['n'])], ['y']);
    graph.output('y', 'float32', ['n']);
    await using model = await loadModel(graph.toModel(), { client });
    const all = [1, 2, 3, 4, 5, 6, 7, 8];
    const lasts = all.map(async (value) => {
      const data = new Float32Array(MIB + 1).fill(-value);
      using outputs = await model.run({ x: { dtype: 'float32', shape: [data.length], data } });
      return (await outputs.y.read({ offset: MIB }))[0];
    });
    expect(await Promise.all(lasts)).toEqual(all);
  });

  test('runs whose outputs do not fit together all finish', async () => {
    const client = await open(backend, (await bytesLeftOver()) + 64 * MIB);
    const graph = new GraphBuilder();
    graph.node('Expand', [graph.input('x', 'float32', [1]), ints(6 * MIB)], ['y']);
    graph.output('y', 'float32', [6 * MIB]);
    await using model = await loadModel(graph.toModel(), { client });
    const all = [1, 2, 3, 4, 5, 6];
    const lasts = all.map(async (x) => {
      using outputs = await model.run({ x: hostTensor('float32', [1], [x]) });
      return (await outputs.y.read()).at(-1);
    });
    expect(await Promise.all(lasts)).toEqual(all);
    expect(client.devices[0].memoryStats().peakBytesInUse).toBeLessThanOrEqual(64 * MIB);
  });
});
