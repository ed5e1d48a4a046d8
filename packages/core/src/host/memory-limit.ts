import { totalmem } from 'node:os';
import { memoryLimits } from '../control-groups.js';
import { TensorportError } from '../errors.js';

/** No process that runs Node has less, so smaller sizes need no system call. */
const ALWAYS_FITS = 2 ** 25;

/**
 * The bytes of the machine's memory, or of the container's if that has less.
 * @public
 */
export function memoryLimit(): number {
  const [total, constrained] = [totalmem(), process.constrainedMemory() || Infinity];
  if (constrained >= total) return total;
  // Node reports a soft limit too, which a process may pass.
  const { hard, soft } = memoryLimits('/');
  return Math.min(total, hard, soft <= constrained ? Infinity : constrained);
}

/**
 * Throws `OUT_OF_MEMORY` if `subject` is larger than the machine's or the container's memory. An
 * allocator may well grant that much, and the system then kills the process as the pages are touched.
 */
export function checkFitsMemory(byteLength: number, subject: string): void {
  if (byteLength <= ALWAYS_FITS) return;
  const limit = memoryLimit();
  if (byteLength <= limit) return;
  throw new TensorportError(
    'OUT_OF_MEMORY',
    `${subject} would take ${byteLength} bytes, but this process can have at most ${limit}.`,
  );
}
