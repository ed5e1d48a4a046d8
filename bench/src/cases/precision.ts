import { cpuFeatures } from '@tensorport/core/backend';
import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';

/** Our bfloat16 against the peer's float32. */
export const bfloat16: Case = {
  name: 'bfloat16',
  description: "a warm run of MiniLM with precision: 'bfloat16'",
  async *measure(settings) {
    const model = await fetchMiniLm();
    await using ours = await openOurs(model, { ...settings, precision: 'bfloat16' });
    await using peer = await openPeer(model);
    const feeds = miniLmFeeds(8, 128);
    const calls = { ours: () => ours.run(feeds), peer: () => peer.run(feeds) };
    const options = { ...settings, leastCosine: 0.999 };
    const times = await compareTimes('MiniLM in bfloat16, 8 × 128', calls, options);
    yield (await cpuFeatures()).includes('avx512_bf16')
      ? { ...times, goal: { of: 'ratio', atMost: 0.5 } }
      : { ...times, note: 'this CPU lacks the bfloat16 instruction of AVX-512, so it has no goal' };
  },
};

/** The same int8 file on both sides. */
export const quantized: Case = {
  name: 'quantized',
  description: 'a warm run of the quantized MiniLM',
  async *measure(settings) {
    const model = await fetchMiniLm('model_quantized');
    await using ours = await openOurs(model, settings);
    await using peer = await openPeer(model);
    // A last bit can move a value to the next of 256 steps, and each layer spreads that further.
    // On either side, the worst token has a cosine of under 0.9 to the float32 model.
    const options = { ...settings, leastCosine: 0.9 };
    for (const [batch, length] of [
      [1, 16],
      [8, 128],
    ] as const) {
      const feeds = miniLmFeeds(batch, length);
      const calls = { ours: () => ours.run(feeds), peer: () => peer.run(feeds) };
      const times = await compareTimes(`Quantized MiniLM, ${batch} × ${length}`, calls, options);
      yield { ...times, goal: { of: 'ratio', atMost: 0.85 } };
    }
  },
};
