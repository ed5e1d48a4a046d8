/** Loading it takes milliseconds, which a process that saves and caches nothing is spared. */
export function crypto(): typeof import('node:crypto') {
  return process.getBuiltinModule('node:crypto');
}
