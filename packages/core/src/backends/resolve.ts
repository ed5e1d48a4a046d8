import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Backend } from '../api.js';
import { invalidArgument, messageOf, TensorportError } from '../errors.js';
import { checkDescriptors, isShortage, throwIfShortage } from '../system-errors.js';

/**
 * Our backends that can run a model, in the order that `createClient()` tries them. cpu leads, since a
 * GPU's results and operators differ, and so it is for an app to name one.
 * @public
 */
export const MODEL_BACKENDS: readonly string[] = ['cpu', 'tensorrt', 'pjrt', 'iree'];
export const OWN_BACKENDS: readonly string[] = [...MODEL_BACKENDS, 'cuda', 'weights-mmap'];

/** Resolving opens one file at a time. The rest are for what libuv's threads may open meanwhile. */
export const RESOLVE_DESCRIPTORS = 5;
/** Node opens a package's modules side by side. */
const IMPORT_DESCRIPTORS = 32;

const imported = new Set<string>();

/** The URL of a backend's module: one of ours by its short name, or any other by its package's. */
function resolveBackend(name: string): string {
  const specifier = OWN_BACKENDS.includes(name) ? `@tensorport/${name}` : name;
  const origins = searchOrigins(import.meta.url);
  for (const origin of withTensorport(origins)) {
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

/** Then the package `tensorport`, whose cpu no other package sees where nothing is hoisted. */
function* withTensorport(origins: readonly string[]): Generator<string> {
  yield* origins;
  for (const origin of origins) {
    try {
      yield createRequire(origin).resolve('tensorport/package.json');
    } catch {
      // An app may install the parts alone.
    }
  }
}

export async function importBackend(name: string): Promise<Backend> {
  const url = resolveBackend(name);
  const module: unknown = await importModule(url, () => import(url)).catch((cause: unknown) => {
    if (isShortage(cause)) throw cause;
    throw new TensorportError(
      'BACKEND_NOT_INSTALLED',
      `the backend ${name} cannot be imported: ${messageOf(cause)}`,
      { cause, fix: 'Install it again.' },
    );
  });
  return checkBackend(module, `the default export of ${name}`);
}

/**
 * Calls `load`, a dynamic import of the module `name`, unless it would run out of file descriptors.
 * @public
 */
export async function importModule<T>(name: string, load: () => Promise<T>): Promise<T> {
  const problem = `${name} cannot be imported`;
  if (!imported.has(name)) checkDescriptors(IMPORT_DESCRIPTORS, problem);
  const module = await load().catch((cause: unknown) => {
    throwIfShortage(problem, cause);
    throw cause;
  });
  imported.add(name);
  return module;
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
  checkDescriptors(RESOLVE_DESCRIPTORS, 'no package can be looked for');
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
