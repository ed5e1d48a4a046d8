import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type HostTensor, hostTensor } from '@tensorport/core';
import { buildResNet18 } from '@tensorport/example-image-classification';
import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';

const SIDE = 224;
/** A multiplication and an addition for each use of a weight. */
const OPERATIONS = 2 * 1.814e9;

/** The time of a warm run of a convolutional network. */
export const resNet: Case = {
  name: 'resnet',
  description: 'a warm run of ResNet-18 on one image',
  async *measure(settings) {
    const folder = await mkdtemp(join(tmpdir(), 'tensorport-resnet-'));
    try {
      const model = join(folder, 'resnet18.onnx');
      await writeFile(model, await buildResNet18());
      await using ours = await openOurs(model);
      await using peer = await openPeer(model);
      const feeds = { pixels: stripes() };
      const calls = { ours: () => ours.run(feeds), peer: () => peer.run(feeds) };
      const times = await compareTimes(`ResNet-18, 1 × ${SIDE} × ${SIDE}`, calls, settings);
      yield { ...times, operations: OPERATIONS, goal: { of: 'ratio', atMost: 1.1 } };
    } finally {
      await rm(folder, { recursive: true });
    }
  },
};

/** An image in the range of normalized pixels, the same every time. */
export function stripes(): HostTensor {
  const levels = Float32Array.from({ length: 3 * SIDE * SIDE }, (_, index) => Math.sin(index / 5));
  return hostTensor('float32', [1, 3, SIDE, SIDE], levels);
}
