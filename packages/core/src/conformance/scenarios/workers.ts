import { strictEqual } from 'node:assert';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { parentPort, Worker } from 'node:worker_threads';
import { IS_THOROUGH } from '../effort.js';
import { connect, exercise, type Setup, startWork } from './stage.js';

const ROUNDS = 3;
const TERMINATED_WORKERS = IS_THOROUGH ? 200 : ROUNDS;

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

/** It has runs, compiles and copies in flight when this resolves. */
async function startBusyWorker(setup: Setup): Promise<Worker> {
  const worker = startWorker(setup, 'workForever');
  await once(worker, 'message');
  return worker;
}

export async function exitWithBusyWorker(setup: Setup): Promise<void> {
  await startBusyWorker(setup);
  process.exit(7);
}

export async function terminateWorkers(setup: Setup): Promise<void> {
  for (let round = 0; round < TERMINATED_WORKERS; round++) {
    const [busy, starting] = [startBusyWorker(setup), startWorker(setup, 'workForever')];
    // The delays spread over a worker's start, and over its work.
    await Promise.all([
      setTimeout((round * 37) % 300).then(() => starting.terminate()),
      busy.then((worker) => setTimeout((round * 13) % 60).then(() => worker.terminate())),
    ]);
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
