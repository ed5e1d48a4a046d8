import { readFileSync } from 'node:fs';

/** The most memory that this process has had resident, in MB. */
export function peakMemory(): number {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS / 1024;
  // On Linux, maxRSS starts at the size of the parent that forked this process.
  const status = readFileSync('/proc/self/status', 'utf8');
  return Number(/^VmHWM:\s*(\d+) kB$/m.exec(status)?.[1]) / 1024;
}

/** The memory that this process has resident now, in MB. */
export function residentMemory(): number {
  return process.memoryUsage.rss() / 2 ** 20;
}
