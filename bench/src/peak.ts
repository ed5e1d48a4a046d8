import { defaultThreads } from '@tensorport/core/backend';
import { emptyFolder } from './scratch.js';
import { startNativePeer } from './sides/native.js';

const TURNS = 5;

/** The most float32 operations in a second that a client's threads could do, or bytes that they could read. */
export async function measurePeak(of: 'arithmetic' | 'memory' = 'arithmetic'): Promise<number> {
  await using folder = await emptyFolder();
  using loop = await startNativePeer<null, number>('peak.cc', folder.path, {
    flags: ['-march=native', '-ffp-contract=fast', '-pthread'],
    args: [`${await defaultThreads()}`, of],
  });
  let peak = 0;
  for (let turn = 0; turn < TURNS; turn++) peak = Math.max(peak, await loop.takeTurn(null));
  return peak;
}
