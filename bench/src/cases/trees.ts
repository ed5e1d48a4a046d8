import { hostTensor } from '@tensorport/core';
import * as compat from '@tensorport/onnxruntime-compat';
import type { Case, Measurement, Settings } from '../case.js';
import { compareTimes } from '../compare.js';
import { FEATURES, forestModel, type Growth, TREES } from '../models/forest.js';
import { noise } from '../models/seeded.js';
import { openSession } from '../sides/onnxruntime.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Session, Side } from '../sides/session.js';

const GROWTHS: Readonly<Record<string, Growth>> = {
  XGBoost: { leaves: 64, leastShare: 10, byLeaf: false, mode: 'BRANCH_LT', votes: false },
  LightGBM: { leaves: 63, leastShare: 3, byLeaf: true, mode: 'BRANCH_LEQ', votes: false },
  'Random forest': { leaves: 400, leastShare: 10, byLeaf: true, mode: 'BRANCH_LEQ', votes: true },
};
const TASKS = { regression: 1, '5 classes': 5 };

export const trees = treesOn('trees', '', (bytes, settings) => openOurs(bytes, settings));
export const compatTrees = treesOn('compat-trees', ' on onnxruntime-compat', (bytes) =>
  openSession(compat, bytes),
);

function treesOn(
  name: string,
  suffix: string,
  open: (bytes: Uint8Array, settings: Settings) => Promise<Session>,
): Case {
  return {
    name,
    description: `${TREES} trees on one row and on 10,000${suffix}`,
    async *measure(settings) {
      for (const [library, growth] of Object.entries(GROWTHS)) {
        for (const [task, classes] of Object.entries(TASKS)) {
          const bytes = forestModel(growth, classes);
          await using ours = await open(bytes, settings);
          await using peer = await openPeer(bytes);
          yield* compareRows(`${library}${suffix}, ${task}`, { ours, peer }, settings);
        }
      }
    },
  };
}

async function* compareRows(
  subject: string,
  { ours, peer }: Record<Side, Session>,
  settings: Settings,
): AsyncIterable<Measurement> {
  for (const [rows, label, unit] of [
    [1, 'one row', 'µs'],
    [10_000, '10,000 rows', 'ms'],
  ] as const) {
    const feeds = { x: hostTensor('float32', [rows, FEATURES], noise(1, rows * FEATURES)) };
    const calls = { ours: () => ours.run(feeds), peer: () => peer.run(feeds) };
    const times = await compareTimes(`${subject}, ${label}`, calls, { ...settings, unit });
    yield { ...times, goal: { of: 'ratio', atMost: 0.8 } };
  }
}
