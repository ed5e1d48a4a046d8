// Counts the traces that a model costs on cpu, whose programs take any sizes.

import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { afterAll } from 'vitest';
import { loadModel } from '../src/index.js';
import { expectClose, listen, openPeer, runHere } from './peer.js';

export const onCpu = await createClient(cpu);
afterAll(() => onCpu.dispose());

/** Compares each call's results with the peer's, and gives the number of traces of each stage. */
export async function tracesOf(
  graph,
  calls,
  { client = onCpu, opset = undefined, ...tolerance } = {},
) {
  const bytes = graph.toModel(opset);
  await using model = await loadModel(bytes, { client });
  await using peer = await openPeer(bytes);
  using traces = listen('tensorport:trace');
  for (const feeds of calls)
    expectClose(await runHere(model, feeds), await peer.run(feeds), tolerance);
  const counts = new Map();
  for (const { stage } of traces.messages) counts.set(stage, (counts.get(stage) ?? 0) + 1);
  return [...counts.values()];
}
