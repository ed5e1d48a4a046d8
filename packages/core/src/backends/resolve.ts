import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Backend } from '../api.js';
import { invalidArgument, messageOf, TensorportError } from '../errors.js';

/**
 * Our backends that can run a model, best first.
 * @public
 */
export const MODEL_BACKENDS: readonly string[] = ['tensorrt', 'pjrt', 'iree'];
export const OWN_BACKENDS: readonly string[] = [...MODEL_BACKENDS, 'cuda', 'weights-mmap'];

/** The URL of a backend's module: one of ours by its short name, or any other by its package's. */
function resolveBackend(name: string): string {
  const specifier = OWN_BACKENDS.includes(name) ? `@tensorport/${name}` : name;
  const origins = searchOrigins(import.meta.url);
  for (const origin of origins) {
    try {
      return pathToFileURL(createRequire(origin).resolve(specifier)).href;
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== 'ERR_PACKAGE_PATH_NOT_EXPORTED') continue;
      throw new TensorportError(
        'BACKEND_NOT_INSTALLED',
        `the package ${specifier} cannot be loaded by name: its exports have no "default" condition.`,
        { cause, fix: 'Import it, and pass it to createClient.' },
      );
    }
  }
  const choices = specifier === name ? `, or choose one of ${OWN_BACKENDS.join(', ')}` : '';
  throw new TensorportError(
    'BACKEND_NOT_INSTALLED',
    `the package ${specifier} is not installed. Looked from ${origins.join(', ')}.`,
    { fix: `Install ${specifier}${choices}.` },
  );
}

export async function importBackend(name: string): Promise<Backend> {
  const url = resolveBackend(name);
  const module: unknown = await import(url).catch((cause: unknown) => {
    throw new TensorportError(
      'BACKEND_NOT_INSTALLED',
      `the backend ${name} cannot be imported: ${messageOf(cause)}`,
      { cause, fix: 'Install it again.' },
    );
  });
  return checkBackend(module, `the default export of ${name}`);
}

/** Takes a backend, or the module that has one as its default export. */
export function checkBackend(value: unknown, subject: string): Backend {
  const given = value as Partial<Backend & { default: Partial<Backend> }> | null;
  const backend = given?.default ?? given;
  if (typeof backend?.connect === 'function') return backend as Backend;
  throw invalidArgument(subject, 'a backend', value);
}

/**
 * Where to look for an optional package from: the module at `ownUrl`, the entry script and the
 * working directory. Under pnpm's strict layout a library cannot see the app's packages.
 * @public
 */
export function searchOrigins(ownUrl: string): string[] {
  const candidates = [
    () => ownUrl,
    // `node .` and `node app` leave a folder, or a name without its extension, in argv.
    () => process.argv[1] && createRequire(process.argv[1]).resolve(process.argv[1]),
    () => join(process.cwd(), '/'),
  ];
  return candidates.flatMap((candidate) => {
    try {
      return candidate() || [];
    } catch {
      return [];
    }
  });
}
