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

export async function terminateWithWork(setup: Setup): Promise<void> {
  await leaveWork(setup);
  process.kill(process.pid, 'SIGTERM');
  await setTimeout(PATIENCE_MILLISECONDS);
}

/** The handler comes first, so that a runtime which put its own in its place would show. */
export async function exitOnTerminateWithWork(setup: Setup): Promise<void> {
  process.on('SIGTERM', () => process.exit(7));
  await terminateWithWork(setup);
}
