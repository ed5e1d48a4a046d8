import { type HostTensor, hostTensor } from '@tensorport/core';
import { buildResNet18 } from '@tensorport/example-image-classification';
import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { modelFile } from '../scratch.js';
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
    await using model = await modelFile(await buildResNet18());
    await using ours = await openOurs(model.path, settings);
    await using peer = await openPeer(model.path);
    const feeds = { pixels: stripes() };
    const calls = { ours: () => ours.run(feeds), peer: () => peer.run(feeds) };
    const times = await compareTimes(`ResNet-18, 1 × ${SIDE} × ${SIDE}`, calls, settings);
    yield { ...times, operations: OPERATIONS, goal: { of: 'ratio', atMost: 0.85 } };
  },
};

/** An image in the range of normalized pixels, the same every time. */
export function stripes(): HostTensor {
  const levels = Float32Array.from({ length: 3 * SIDE * SIDE }, (_, index) => Math.sin(index / 5));
  return hostTensor('float32', [1, 3, SIDE, SIDE], levels);
}
