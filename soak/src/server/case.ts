import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Client } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';
import { createServer } from '@tensorport/server';
import { loadEmbedder, loadGenerator, loadReranker } from '@tensorport/tasks';
import type { Settings, Verdict } from '../case.js';
import { watchGrowth } from '../growth.js';
import { squaringModel } from '../rounds.js';
import { writeScript } from './script.js';
import type { Plan, Tally } from './traffic.js';

const ROUND_SECONDS = 2;
const WARM_UP_SHARE = 0.1;
/** So small that the warm-up fills it, and later replies must evict. */
const CACHE_BYTES = 32 << 20;

/** This process is the server, and another sends it right, malformed and abandoned requests of every kind. */
export async function server(client: Client, { seconds, seed }: Settings): Promise<Verdict> {
  await using embedder = await loadEmbedder('Xenova/all-MiniLM-L6-v2', { client });
  await using reranker = await loadReranker('cross-encoder/ms-marco-MiniLM-L6-v2', { client });
  await using generator = await loadGenerator('HuggingFaceTB/SmolLM2-135M-Instruct', {
    client,
    cacheBytes: CACHE_BYTES,
  });
  await using square = await loadModel(squaringModel(), { client });
  const script = await writeScript(embedder, reranker, generator);
  const faults = new Set<string>();
  await using served = await createServer(
    [
      { name: 'embedder', task: 'embed', model: embedder },
      { name: 'reranker', task: 'rerank', model: reranker },
      { name: 'generator', task: 'generate', model: generator },
      { name: 'square', task: 'tensors', model: square },
    ],
    { port: 0, onError: (error) => faults.add(`the server failed: ${error}`) },
  );

  const traffic = fork(new URL('./traffic.js', import.meta.url), { execArgv: [] });
  try {
    let tally = await ask(traffic, { port: Number(new URL(served.url).port), seed, script });
    const count = Math.ceil(seconds / ROUND_SECONDS);
    const memory = await watchGrowth(
      { warmUp: 1 + Math.ceil(WARM_UP_SHARE * count), count },
      async () => {
        tally = await ask(traffic, 1000 * ROUND_SECONDS);
      },
    );
    const { right, refused, abandoned, failures } = tally;
    return {
      figures: `${right} right, ${refused} refused, ${abandoned} abandoned; ${memory.figures}`,
      failures: [...failures, ...faults, ...memory.failures, ...(await queuesLeft(served.url))],
    };
  } finally {
    traffic.kill();
  }
}

async function ask(traffic: ChildProcess, message: Plan | number): Promise<Tally> {
  const ended = new AbortController();
  const onExit = (): void => ended.abort("the callers' process ended");
  traffic.once('exit', onExit).send(message);
  const [tally] = await once(traffic, 'message', { signal: ended.signal });
  traffic.off('exit', onExit);
  return tally;
}

/** The queues that stay occupied with no caller left. */
async function queuesLeft(url: string): Promise<string[]> {
  for (let wait = 0; ; wait++) {
    const metrics = await (await fetch(`${url}/metrics`)).text();
    const left = metrics.match(/^tensorport_queue_size\S+ [^0].*/gm) ?? [];
    if (left.length === 0 || wait === 50) return left;
    await setTimeout(100);
  }
}
