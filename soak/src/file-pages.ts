import { readFileSync } from 'node:fs';

/** The part of resident memory that mirrors files. Most of it is the code of Node and of the runtime. */
export function residentFileBytes(): number {
  const status = readFileSync('/proc/self/status', 'utf8');
  return 1024 * Number(/^RssFile:\s*(\d+)/m.exec(status)?.[1] ?? 0);
}
