import { totalmem } from 'node:os';
import { memoryLimits } from '../control-groups.js';
import { TensorportError } from '../errors.js';

/** A runtime starts with blocks that it hardly touches, such as one of 64 MiB in IREE. */
const LEAST_NATIVE_LIMIT = 2 ** 27;

/** What a container must keep for Node, the runtimes and their compilers, which are not counted. */
const RESERVE = { most: 2 ** 28, share: 1 / 4 } as const;

/** The share of a limit from which freed blocks that an allocator keeps could reach the rest. */
const SCARCE_SHARE = 1 / 4;

type Follower = (limit: number, isScarce: boolean) => void;

/** The limit of each open client. */
const limits = new Map<object, number>();
const followers = new Set<Follower>();
let isScarce = false;
let known: number | undefined;

/** The bytes that the process can have, for what belongs to no client: the most that any open one may. */
export function memoryLimit(): number {
  known ??= limits.size > 0 ? Math.max(...new Set(limits.values())) : readLimit();
  return known;
}

/** Reads the bytes of the machine's memory, or of the container's if that has less, for a new client. */
export function openLimit(client: object): number {
  const limit = readLimit();
  limits.set(client, limit);
  publish();
  return limit;
}

export function closeLimit(client: object): void {
  limits.delete(client);
  publish();
}

/** Tells `follow` the largest allocation that an addon may make, now and whenever that may have changed. */
export function followLimit(follow: Follower): void {
  follow(nativeLimit(), isScarce);
  followers.add(follow);
}

/** Takes note that `byteLength` bytes are about to be in use. Memory that was once scarce stays so. */
export function noteUse(byteLength: number, limit: number): void {
  if (isScarce || byteLength <= SCARCE_SHARE * limit) return;
  isScarce = true;
  publish();
}

function publish(): void {
  known = undefined;
  for (const follow of followers) follow(nativeLimit(), isScarce);
}

function nativeLimit(): number {
  return limits.size > 0 ? Math.max(memoryLimit(), LEAST_NATIVE_LIMIT) : totalmem();
}

function readLimit(): number {
  const [total, constrained] = [totalmem(), process.constrainedMemory() || Infinity];
  if (constrained >= total) return total;
  // Node reports a soft limit too, which a process may pass.
  const { hard, soft } = memoryLimits('/');
  const usable = hard - Math.min(RESERVE.most, RESERVE.share * hard);
  return Math.min(total, usable, soft === constrained ? Infinity : constrained);
}

/**
 * Throws `OUT_OF_MEMORY` if `subject` is larger than `times` the machine's or the container's
 * memory. An allocator may well grant that much, and the system then kills the process as the pages
 * are touched.
 * @public
 */
export function checkFitsMemory(byteLength: number, subject: string, times = 1): void {
  if (byteLength > times * memoryLimit()) throw tooLarge(byteLength, subject, memoryLimit());
}

export function tooLarge(byteLength: number, subject: string, limit: number): TensorportError {
  return new TensorportError(
    'OUT_OF_MEMORY',
    `${subject} would take ${byteLength} bytes, but this process can have at most ${limit}.`,
  );
}
