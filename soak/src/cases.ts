import type { Client } from '@tensorport/core';
import type { Settings, Verdict } from './case.js';
import { watchGrowth } from './growth.js';
import { executableRuns, loads, modelRuns, type Round } from './rounds.js';

type Case = (client: Client, settings: Settings) => Promise<Verdict>;

/** Rounds that are not counted. They take V8 through a few collections, and the allocator to its full size. */
const WARM_UPS = { runs: 20_000, loads: 50 };

function growthOf(
  name: string,
  count: 'runs' | 'loads',
  start: (client: Client) => Promise<Round>,
): Record<string, Case> {
  const watch =
    (disposes: boolean): Case =>
    async (client, settings) => {
      const round = await start(client);
      return watchGrowth({ warmUp: WARM_UPS[count], count: settings[count] }, () =>
        round(disposes),
      );
    };
  return { [name]: watch(true), [`${name}-forgotten`]: watch(false) };
}

export const CASES: Readonly<Record<string, Case>> = {
  ...growthOf('executable-runs', 'runs', executableRuns),
  ...growthOf('model-runs', 'runs', modelRuns),
  ...growthOf('loads', 'loads', loads),
  // It alone loads onnxruntime-node, whose memory would hide some growth in the others.
  callers: async (client, settings) => (await import('./callers.js')).callers(client, settings),
  server: async (client, settings) => (await import('./server/case.js')).server(client, settings),
};
