import { rejects } from 'node:assert';
import { subscribe } from 'node:diagnostics_channel';
import { connect, exercise, ONES, type Setup } from './stage.js';

/** Reports, for each compile, whether the cache answered it. */
export async function useAndForget(setup: Setup): Promise<boolean[]> {
  const cached: boolean[] = [];
  subscribe('tensorport:compile', (event) => cached.push((event as { cached: boolean }).cached));
  await exercise(await connect(setup));
  return cached;
}

export async function useAndDispose(setup: Setup): Promise<void> {
  const stage = await connect(setup);
  for (const made of await exercise(stage)) made[Symbol.dispose]();
  await stage.client.dispose();
}

/** Does what tempts a runtime or Node to print: failing, and many calls on one signal. */
export async function provokeOutput(setup: Setup): Promise<void> {
  const stage = await connect(setup);
  const { client, programs } = stage;
  if (programs) await rejects(client.compile(programs.invalid));
  await exercise(stage);
  const controller = new AbortController();
  const tensor = await client.tensor(ONES);
  const reads = Array.from({ length: 20 }, () => tensor.read({ signal: controller.signal }));
  controller.abort();
  await Promise.allSettled(reads);
  await client.dispose();
}
