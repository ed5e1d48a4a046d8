import { setTimeout } from 'node:timers/promises';
import { checkAgreement } from '../agreement.js';
import type { Case } from '../case.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate } from '../rounds.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Session } from '../sides/session.js';
import { uniform } from '../statistics.js';

const [short, long] = [miniLmFeeds(1, 16), miniLmFeeds(16, 512)];

/** How long a short request waits while the same model is busy with a long one. */
export const overtaking: Case = {
  name: 'overtaking',
  description: 'a 1 × 16 request to MiniLM during a 16 × 512 one',
  async *measure(settings) {
    const name = 'A 1 × 16 request during a 16 × 512 one';
    const model = await fetchMiniLm();
    await using ours = await openOurs(model, settings);
    await using peer = await openPeer(model);
    const difference = Math.max(
      checkAgreement(name, await ours.run(short), await peer.run(short)),
      checkAgreement(name, await ours.run(long), await peer.run(long)),
    );

    const delays = { ours: uniform(1), peer: uniform(1) };
    const waits = await alternate(settings.rounds, {
      ours: () => overtake(ours, delays.ours(20, 200)),
      peer: () => overtake(peer, delays.peer(20, 200)),
    });
    const goal = { of: 'ours', atMost: 30 } as const;
    yield { name, unit: 'ms', summary: 'worst', ...waits, goal, difference };
  },
};

/** The time counts from when the short request is due, since a blocked event loop sends it late. */
async function overtake(session: Session, delayMs: number): Promise<number> {
  const due = performance.now() + delayMs;
  const answered = setTimeout(delayMs).then(async () => {
    await session.run(short);
    return performance.now() - due;
  });
  const [waitMs] = await Promise.all([answered, session.run(long)]);
  return waitMs;
}
