import { createRequire } from 'node:module';

/** The path of what the build makes of `src/workers/NAME.ts`. Tests of the sources run that too. */
export function workerEntry(name: string): string {
  return createRequire(import.meta.url).resolve(`#workers/${name}`);
}
