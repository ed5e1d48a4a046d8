import { strictEqual } from 'node:assert';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { parentPort, Worker } from 'node:worker_threads';
import { connect, exercise, type Setup, startWork } from './stage.js';

const ROUNDS = 3;

function startWorker(setup: Setup, scenario: string): Worker {
  return new Worker(new URL('./main.js', import.meta.url), { workerData: { ...setup, scenario } });
}

/** The main thread loads nothing, so between rounds no environment holds the addon. */
export async function manyWorkers(setup: Setup): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    const exits = ['useAndDispose', 'useAndForget', 'useAndForget'].map((scenario) =>
      once(startWorker(setup, scenario), 'exit'),
    );
    for (const [code] of await Promise.all(exits)) strictEqual(code, 0);
  }
}

export async function terminateWorkers(setup: Setup): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    const worker = startWorker(setup, 'workForever');
    await once(worker, 'message');
    await setTimeout(10 * round);
    await worker.terminate();
  }
  // Results that come late find their environment gone while this goes on.
  await Promise.all(await startWork(await connect(setup)));
  await exercise(await connect(setup));
}

export async function workForever(setup: Setup): Promise<void> {
  const stage = await connect(setup);
  for (;;) {
    const work = await startWork(stage);
    parentPort?.postMessage('working');
    await Promise.all(work);
  }
}
