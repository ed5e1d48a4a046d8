import { TensorportError } from '@tensorport/core';
import { invalidArgument } from '@tensorport/core/backend';
import type { PjrtCompileOptions } from './api.js';

/** How a program is spread over devices. XLA ends the process on most mistakes here. */
export interface Placement {
  readonly replicas: number;
  readonly partitions: number;
  readonly spmd: boolean;
  readonly shardy: boolean;
  readonly deviceAssignment: PjrtCompileOptions['deviceAssignment'];
}

/** Checks the options against the ids of all the client's devices, and fills in the defaults. */
export function placementOf(
  options: PjrtCompileOptions,
  ids: readonly number[],
  usesShardy: boolean,
): Placement {
  const rows = copyAssignment(options.deviceAssignment, ids.length);
  const { replicas = rows?.length || 1, partitions = rows?.[0]?.length || 1 } = options;
  checkCounts(replicas, partitions, ids.length);
  if (rows) checkAssignment(rows, replicas, partitions, ids);
  const { spmd = partitions > 1, shardy = usesShardy } = options;
  for (const [name, value] of Object.entries({ spmd, shardy })) {
    if (typeof value !== 'boolean') throw invalidArgument(name, 'a boolean', value);
  }
  return { replicas, partitions, spmd, shardy, deviceAssignment: rows };
}

function copyAssignment(given: unknown, deviceCount: number): number[][] | undefined {
  if (given === undefined) return undefined;
  // One more than there are devices is enough for any list to be refused.
  const copy = (list: unknown) => {
    if (Array.isArray(list)) return Array.from(list.slice(0, deviceCount + 1));
    throw invalidArgument('deviceAssignment', 'a list of device ids for each replica', given);
  };
  return copy(given).map(copy);
}

export function checkCounts(replicas: number, partitions: number, deviceCount: number): void {
  for (const [name, count] of Object.entries({ replicas, partitions })) {
    if (!Number.isInteger(count) || count < 1)
      throw invalidArgument(name, 'a positive integer', count);
  }
  if (replicas * partitions <= deviceCount) return;
  throw new TensorportError(
    'INVALID_ARGUMENT',
    `${replicas} replicas of ${partitions} partitions need ${replicas * partitions} devices, but the client has ${deviceCount}.`,
    { fix: 'On a CPU, raise the cpuDevices option of createClient.' },
  );
}

/** XLA checks a collective's members only if there are several devices, and with one drops it. */
export function checkCollectives(needed: number, { replicas, partitions }: Placement): void {
  const count = replicas * partitions;
  if (needed <= count) return;
  throw new TensorportError(
    'COMPILE_FAILED',
    `the program does not compile: it has a collective over several devices (${needed}), but is compiled for ${count === 1 ? 'one' : count}.`,
    { fix: 'Set replicas or partitions.' },
  );
}

function checkAssignment(
  rows: readonly (readonly number[])[],
  replicas: number,
  partitions: number,
  ids: readonly number[],
): void {
  if (rows.length !== replicas || rows.some(({ length }) => length !== partitions)) {
    const expected = `${replicas} lists of ${partitions} device ids`;
    const lengths = rows.map(({ length }) => length).join(', ');
    const detail = `deviceAssignment must be ${expected}, but has lists of [${lengths}].`;
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  const unused = new Set(ids);
  for (const id of rows.flat()) {
    if (unused.delete(id)) continue;
    const expected = `one of ${ids.join(', ')}, and not used twice`;
    throw invalidArgument('each id in deviceAssignment', expected, id);
  }
}
