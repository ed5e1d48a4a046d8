import { createClient } from '@tensorport/core';
import { fetchModelFile } from '@tensorport/hub';
import pjrt from '@tensorport/pjrt';
import { fetchXlaCuda, whyNoGpu } from '@tensorport/tooling';
import { expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { expectClose, openPeer, runHere } from './peer.js';
import { tokens } from './tokens.js';

const obstacle = await whyNoGpu();
if (!obstacle) process.env.PYTHONPATH = await fetchXlaCuda();

test('MiniLM on CUDA agrees with the peer', { timeout: 600_000 }, async ({ skip }) => {
  skip(obstacle !== undefined, obstacle);
  const path = await fetchModelFile('Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx');
  await using client = await createClient(pjrt, { plugin: 'cuda' });
  expect(client.platform).toBe('cuda');
  await using model = await loadModel(path, { client });
  await using peer = await openPeer(path);
  for (const feeds of [tokens(1, 1), tokens(1, 12), tokens(8, 128), tokens(2, 511)]) {
    expectClose(await runHere(model, feeds), await peer.run(feeds), {
      absolute: 1e-4,
      relative: 0,
    });
  }
});
