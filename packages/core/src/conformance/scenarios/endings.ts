import { deepStrictEqual } from 'node:assert';
import { setTimeout } from 'node:timers/promises';
import { PATIENCE_MILLISECONDS } from '../effort.js';
import { connect, exercise, type Setup, startWork } from './stage.js';

const alive: unknown[] = [];

async function leaveObjects(setup: Setup): Promise<void> {
  const stage = await connect(setup);
  alive.push(stage, await exercise(stage));
}

async function leaveWork(setup: Setup): Promise<void> {
  await startWork(await connect(setup));
  // Long enough for other threads to be inside the runtime, and too short for them to finish.
  await setTimeout(5);
}

export async function endWithObjects(setup: Setup): Promise<void> {
  await leaveObjects(setup);
  process.exitCode = 7;
}

/** Nothing but the backend's own work keeps the process alive until this reports. */
export async function endWithWork(setup: Setup): Promise<string> {
  process.exitCode = 7;
  await Promise.all(await startWork(await connect(setup)));
  return 'finished';
}

export async function exitWithObjects(setup: Setup): Promise<void> {
  await leaveObjects(setup);
  process.exit(7);
}

export async function exitWithWork(setup: Setup): Promise<void> {
  await leaveWork(setup);
  process.exit(7);
}

export async function throwWithObjects(setup: Setup): Promise<void> {
  await leaveObjects(setup);
  throw new Error('thrown by the app');
}

export async function throwWithWork(setup: Setup): Promise<void> {
  await leaveWork(setup);
  throw new Error('thrown by the app');
}

async function terminate(setup: Setup, listeners: readonly (() => void)[]): Promise<void> {
  for (const listener of listeners) process.on('SIGTERM', listener);
  await leaveWork(setup);
  // Another listener would replace Node's own handler, and so hide what a runtime did to that.
  deepStrictEqual(process.listeners('SIGTERM'), listeners);
  process.kill(process.pid, 'SIGTERM');
  await setTimeout(PATIENCE_MILLISECONDS);
}

export function terminateWithWork(setup: Setup): Promise<void> {
  return terminate(setup, []);
}

/** The handler comes first, so that a runtime which put its own in its place would show. */
export function exitOnTerminateWithWork(setup: Setup): Promise<void> {
  return terminate(setup, [() => process.exit(7)]);
}
