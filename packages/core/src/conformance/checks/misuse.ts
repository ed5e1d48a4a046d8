import { expect } from 'vitest';
import { collectUntil } from '../collect.js';
import { IS_THOROUGH } from '../effort.js';
import { bytesInUse } from '../expectations.js';
import { Dice } from '../misuse/dice.js';
import { MEMORY_STEPS, type Steps } from '../misuse/memory-steps.js';
import { PROGRAM_STEPS } from '../misuse/program-steps.js';
import { expectHolds } from '../misuse/values.js';
import { World } from '../misuse/world.js';
import { range } from '../samples.js';
import type { Checks, Subject } from '../subject.js';

const SEQUENCES = IS_THOROUGH ? 100 : 3;
const STEPS = 700;

async function takeSteps(world: World, log: string[]): Promise<void> {
  const steps: Steps = { ...MEMORY_STEPS, ...(world.subject.runsPrograms && PROGRAM_STEPS) };
  const urn = Object.entries(steps).flatMap(([name, [weight]]) => range(0, weight).map(() => name));
  while (log.length < STEPS) {
    const name = world.dice.pick(urn) as string;
    log.push(name);
    await steps[name]?.[1](world);
  }
  while (world.calls.length > 0) await world.calls.shift()?.settle();
  for (const held of world.tensors) {
    if (world.faultsOf(held).length === 0) expectHolds(await held.handle.read(), held);
  }
}

/** Plays one sequence, and then expects all that it made to be freed once it is forgotten. */
async function play(subject: Subject, seed: number): Promise<World> {
  const world = new World(subject, new Dice(seed));
  world.clients.push(await subject.connect(), await subject.connect());
  const log: string[] = [];
  await takeSteps(world, log).catch((cause: unknown) => {
    const steps = log.slice(-12).join(', ');
    throw new Error(`Seed ${seed} failed at step ${log.length}, after ${steps}.`, { cause });
  });
  for (const pool of [world.tensors, world.buffers, world.executables]) pool.length = 0;
  const open = world.clients.slice(-2);
  // An aborted call may still be at work, and holds its inputs until it ends.
  const isEmpty = (): boolean => open.every((client) => bytesInUse(client) === 0);
  await expect.poll(() => collectUntil(isEmpty), { timeout: 60_000 }).toBe(true);
  for (const client of open) await client.dispose();
  return world;
}

export const misuse: Checks = {
  async everyStepGivesItsValueOrItsError(subject) {
    const outcomes = new Set<string>();
    for (const seed of range(1, SEQUENCES)) {
      for (const outcome of (await play(subject, seed)).outcomes) outcomes.add(outcome);
    }
    expect([...outcomes].sort()).toEqual(['DISPOSED', 'INVALID_ARGUMENT', 'aborted', 'value']);
  },
};
