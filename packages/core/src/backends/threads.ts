import { availableParallelism } from 'node:os';
import { cpuLimit } from '../control-groups.js';

/**
 * The default of a client's `threads`: one for each core that the process may run on, up to its
 * container's CPU limit. More would spend the quota early, and then all wait for the next period.
 * @public
 */
export async function defaultThreads(): Promise<number> {
  // Node 20 counts the affinity mask alone, and later ones overlook the limits of outer groups.
  return Math.min(availableParallelism(), cpuLimit('/'));
}
