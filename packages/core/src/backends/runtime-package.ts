import { createRequire } from 'node:module';

/**
 * The path of the file that the runtime package `name` exports as `file`, seen from `origin`. The
 * package either has the file or depends on `<name>-<platform>-<arch>`, which has. Throws if neither does.
 * @public
 */
export function resolveRuntimeFile(origin: string, name: string, file: string): string {
  const { resolve } = createRequire(origin);
  try {
    return resolve(`${name}/${file}`);
  } catch {
    const fromRuntime = createRequire(resolve(`${name}/package.json`));
    return fromRuntime.resolve(`${name}-${process.platform}-${process.arch}/${file}`);
  }
}
