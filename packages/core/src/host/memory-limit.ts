import { totalmem } from 'node:os';
import { memoryLimits } from '../control-groups.js';
import { TensorportError } from '../errors.js';

let known: number | undefined;

/**
 * The bytes of the machine's memory, or of the container's if that has less, as they were at the
 * first call.
 */
export function memoryLimit(): number {
  known ??= readLimit();
  return known;
}

function readLimit(): number {
  const [total, constrained] = [totalmem(), process.constrainedMemory() || Infinity];
  if (constrained >= total) return total;
  // Node reports a soft limit too, which a process may pass.
  const { hard, soft } = memoryLimits('/');
  return Math.min(total, hard, soft <= constrained ? Infinity : constrained);
}

/**
 * Throws `OUT_OF_MEMORY` if `subject` is larger than `times` the machine's or the container's
 * memory. An allocator may well grant that much, and the system then kills the process as the pages
 * are touched.
 * @public
 */
export function checkFitsMemory(byteLength: number, subject: string, times = 1): void {
  if (byteLength <= times * memoryLimit()) return;
  throw new TensorportError(
    'OUT_OF_MEMORY',
    `${subject} would take ${byteLength} bytes, but this process can have at most ${memoryLimit()}.`,
  );
}
