// Has a child process find the ties of a module's functions. On made-up inputs a function may write out
// of bounds, crash or never end.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { TensorportError } from '@tensorport/core';
import {
  abortable,
  checkDescriptors,
  messageOf,
  type TensorType,
  throwIfShortage,
} from '@tensorport/core/backend';
import type { IreeDriver } from '../api.js';
import type { ParameterPaths } from '../parameters.js';
import type { Tie } from './ties.js';

/** The same path leads there from the sources and from their build. */
const CHILD = new URL('../../dist/sizes/child.js', import.meta.url);
/** How long one function may be tried. The ties that are known by then are kept. */
const BUDGET_MS = 5000;
/** Both ends of the child's input, of its channel, and of the pipe that reports its start. */
const SPAWN_DESCRIPTORS = 8;
const CANNOT_PROBE = "the module's dynamic sizes cannot be examined";

/** What the child needs besides the `.vmfb`, which is its standard input. */
export interface Assignment {
  readonly driver: IreeDriver;
  readonly device: number;
  readonly parameters: ParameterPaths;
  readonly constants: readonly TensorType[];
  readonly functions: readonly string[];
}

/** The child names each function as it comes to it, and then gives its ties. */
export type Report = { readonly name: string } | { readonly tie: Tie };

/** The ties of each function. One that cannot be tried has none. */
export async function probeTies(
  vmfb: Uint8Array,
  assignment: Assignment,
  signal: AbortSignal | undefined,
): Promise<Map<string, Tie[]>> {
  const ties = new Map<string, Tie[]>();
  for (let { functions } = assignment; functions.length > 0; ) {
    await runChild(vmfb, { ...assignment, functions }, ties, signal);
    const left = functions.filter((name) => !ties.has(name));
    // The module does not start, and the caller's own attempt will say why.
    if (left.length === functions.length) break;
    functions = left;
  }
  return ties;
}

async function runChild(
  vmfb: Uint8Array,
  assignment: Assignment,
  ties: Map<string, Tie[]>,
  signal: AbortSignal | undefined,
): Promise<void> {
  signal?.throwIfAborted();
  checkDescriptors(SPAWN_DESCRIPTORS, CANNOT_PROBE);
  const child = fork(CHILD, [JSON.stringify(assignment)], {
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: '' },
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
  });
  const stop = () => child.kill('SIGKILL');
  let timer: NodeJS.Timeout | undefined;
  let current: Tie[] = [];
  child.on('message', (report: Report) => {
    if ('tie' in report) current.push(report.tie);
    else {
      current = [];
      ties.set(report.name, current);
      clearTimeout(timer);
      timer = setTimeout(stop, BUDGET_MS);
    }
  });
  child.stdin?.on('error', () => {}).end(vmfb);
  try {
    await abortable(once(child, 'close'), signal);
    // A module's faults end the child by a signal, so this is a failure of Node's.
    if (child.exitCode) throw new Error(`Node ended with status ${child.exitCode}`);
  } catch (cause) {
    signal?.throwIfAborted();
    throwIfShortage(CANNOT_PROBE, cause);
    throw new TensorportError('UNSUPPORTED', `${CANNOT_PROBE}: ${messageOf(cause)}.`, {
      cause,
      fix: 'Name them in the shapes option of loadModule.',
    });
  } finally {
    clearTimeout(timer);
    stop();
  }
}
