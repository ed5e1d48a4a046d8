import { startPython, whyPythonCannotRun } from '@tensorport/tooling';
import { BenchError } from '../errors.js';
import { type ChildPeer, childPeer } from './child.js';

/** Starts a script of python/ that answers each line of JSON with another. */
export async function startPythonPeer<Request, Turn>(
  environment: Parameters<typeof startPython>[0],
  script: string,
): Promise<ChildPeer<Request, Turn>> {
  const obstacle = await whyPythonCannotRun();
  if (obstacle) throw new BenchError(obstacle);
  const child = await startPython(environment, new URL(`../../python/${script}`, import.meta.url));
  return childPeer(script, child);
}
