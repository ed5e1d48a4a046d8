import { once } from 'node:events';
import type { Session } from '../sides/session.js';
import type { Job } from './parent.js';

/**
 * Waits for this process's job, and sends back what `work` makes of it. It imports nothing of the
 * other side's, since imports count towards time and memory.
 */
export async function serveParent<J extends Job>(
  work: (job: J, open: () => Promise<Session>) => Promise<object>,
): Promise<void> {
  const [job] = (await once(process, 'message')) as [J];
  const report = await work(job, await importSide(job));
  process.send?.(report, () => process.disconnect());
}

async function importSide({ side, model, backend }: Job): Promise<() => Promise<Session>> {
  if (side === 'ours') {
    const { openOurs } = await import('../sides/ours.js');
    return () => openOurs(model, { backend });
  }
  if (side === 'peer') {
    const { openPeer } = await import('../sides/peer.js');
    return () => openPeer(model);
  }
  const { openSession } = await import('../sides/onnxruntime.js');
  const compat = await import('@tensorport/onnxruntime-compat');
  return () => openSession(compat, model);
}
