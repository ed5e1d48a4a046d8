// The worker's side of a `Thread`.

import { parentPort, workerData } from 'node:worker_threads';
import { type Answer, type Functions, failureOf, type Request } from './protocol.js';

const moves = new WeakMap<object, ArrayBuffer[]>();

/** Marks a function's result, so that these buffers of it move to the caller and are not copied. */
export function moving<T extends object>(result: T, buffers: readonly ArrayBufferLike[]): T {
  moves.set(result, buffers as ArrayBuffer[]);
  return result;
}

/**
 * Answers a `Thread`'s calls. `start` gets its `data`, in the first worker and in each replacement.
 * A `TensorportError` reaches the caller with its code, and any other error as `INTERNAL`.
 */
export async function serve<Data, T extends Functions<T>>(
  start: (data: Data) => T | Promise<T>,
): Promise<void> {
  await answer(async () => {
    const functions = await start(workerData);
    parentPort?.on('message', ({ name, args }: Request) =>
      answer(() => functions[name as keyof T](...(args as never[]))),
    );
  });
}

async function answer(work: () => unknown): Promise<void> {
  try {
    const value = await work();
    parentPort?.postMessage({ value } satisfies Answer, moves.get(value as object));
  } catch (error) {
    parentPort?.postMessage({ failure: failureOf(error) } satisfies Answer);
  }
}
