import { createRequire } from 'node:module';
import { checkDescriptors } from '../system-errors.js';
import { RESOLVE_DESCRIPTORS } from './resolve.js';

/**
 * The path of the file that the runtime package `name` exports as `file`, seen from `origin`. The
 * package either has the file or depends on `<name>-<platform>-<arch>`, which has. Throws if neither does.
 * @public
 */
export function resolveRuntimeFile(origin: string, name: string, file: string): string {
  checkDescriptors(RESOLVE_DESCRIPTORS, `the package ${name} cannot be looked for`);
  const { resolve } = createRequire(origin);
  try {
    return resolve(`${name}/${file}`);
  } catch {
    const fromRuntime = createRequire(resolve(`${name}/package.json`));
    return fromRuntime.resolve(`${name}-${process.platform}-${process.arch}/${file}`);
  }
}
