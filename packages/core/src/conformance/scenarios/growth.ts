import { existsSync, readdirSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { collectGarbage } from '../collect.js';
import { connect, exercise, ONES, type Setup, TENSOR_BYTES } from './stage.js';

/** What the process gained over many rounds, after some to warm up. */
export interface Growth {
  /** In resident memory, as a share of what leaking one tensor a round would have cost. */
  readonly memory: number;
  /** In threads for each round, where the system lists them. */
  readonly threads: number;
}

function threadCount(): number {
  return existsSync('/proc/self/task') ? readdirSync('/proc/self/task').length : 0;
}

async function measure(rounds: number, round: () => Promise<unknown>): Promise<Growth> {
  const repeat = async (times: number): Promise<{ rss: number; threads: number }> => {
    for (let count = 0; count < times; count++) await round();
    for (let count = 0; count < 3; count++) await collectGarbage();
    return { rss: process.memoryUsage.rss(), threads: threadCount() };
  };
  let before = await repeat(rounds / 4);
  let growth: Growth = { memory: 1, threads: 1 };
  // An allocator may grow its pools once more, but only a leak grows every time.
  for (let attempt = 0; attempt < 3 && (growth.memory > 0.25 || growth.threads > 0.25); attempt++) {
    const after = await repeat(rounds);
    growth = {
      memory: (after.rss - before.rss) / (rounds * TENSOR_BYTES),
      threads: (after.threads - before.threads) / rounds,
    };
    before = after;
  }
  return growth;
}

async function runRounds(setup: Setup, disposes: boolean): Promise<Growth & { peak: number }> {
  const { client, programs } = await connect(setup);
  const executable = programs && (await client.compile(programs.arithmetic));
  let allocated = 0;
  const growth = await measure(120, async () => {
    const tensor = await client.tensor(ONES);
    const outputs = (await executable?.run([tensor, tensor])) ?? [];
    await (outputs[0] ?? tensor).read();
    allocated += (1 + outputs.length) * TENSOR_BYTES;
    if (disposes) for (const made of [tensor, ...outputs]) made.dispose();
    await setImmediate();
  });
  return { ...growth, peak: (client.devices[0]?.memoryStats().peakBytesInUse ?? 0) / allocated };
}

export function runAndDispose(setup: Setup): Promise<Growth> {
  return runRounds(setup, true);
}

/** `peak` is the most that the device held at once, as a share of all that was allocated. */
export function runAndForget(setup: Setup): Promise<Growth & { peak: number }> {
  return runRounds(setup, false);
}

export function loadAndDispose(setup: Setup): Promise<Growth> {
  return measure(24, async () => {
    const stage = await connect(setup);
    await exercise(stage);
    await stage.client.dispose();
  });
}

export function loadAndForget(setup: Setup): Promise<Growth> {
  return measure(24, async () => exercise(await connect(setup)));
}
