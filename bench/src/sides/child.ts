import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { BenchError } from '../errors.js';

/** A process that times its own calls, so that neither its start nor the pipe counts. */
export interface ChildPeer<Request, Turn> extends Disposable {
  takeTurn(request: Request): Promise<Turn>;
}

/** Talks to a process that answers each line of JSON with another. */
export function childPeer<Request, Turn>(
  name: string,
  child: { readonly stdin: Writable; readonly stdout: Readable },
): ChildPeer<Request, Turn> {
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  // A process that has ended gives no answer, which `takeTurn` reports.
  child.stdin.on('error', () => {});
  return {
    async takeTurn(request) {
      const line = JSON.stringify(request);
      child.stdin.write(`${line}\n`);
      const { done, value } = await lines.next();
      if (done) throw new BenchError(`${name} ended before it answered ${line}.`);
      return JSON.parse(value) as Turn;
    },
    [Symbol.dispose]: () => void child.stdin.end(),
  };
}
