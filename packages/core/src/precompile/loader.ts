/**
 * Loads the scripts that the build makes of tensorport's own modules. Applications need none of it.
 * @packageDocumentation
 */

import { codeIn, type Linker, type ModuleBody, pathsOf, wrap } from './script.js';

// An `import` of one of Node's modules would also load all that it only offers on demand.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { dirname, join } = process.getBuiltinModule('node:path');
const { setImmediate } = process.getBuiltinModule('node:timers');
const { fileURLToPath, pathToFileURL } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');

/** The exports of each module that has been loaded, by its path. */
const loaded = new Map<string, object>();
const folders = new Map<string, Folder>();

/**
 * The exports of the built module at `url`. Its script runs once, whoever asks for it.
 * @public
 */
export function load(url: string): object {
  return exportsOf(fileURLToPath(url));
}

function exportsOf(path: string): object {
  const exports = loaded.get(path) ?? evaluate(path);
  loaded.set(path, exports);
  return exports;
}

function hasScript(path: string): boolean {
  return existsSync(pathsOf(path).script);
}

function evaluate(path: string): object {
  const { script, code } = pathsOf(path);
  const body: ModuleBody = compiled(script, code) ?? createRequire(script)(script);
  return body(linkerFor(path));
}

/** The script with the code that V8 made of it, if that is for this Node and this very text. */
function compiled(script: string, code: string): ModuleBody | undefined {
  // Node's own loader is the only one that applies source maps.
  if (process.sourceMapsEnabled || !existsSync(code)) return undefined;
  const source = readFileSync(script);
  const cachedData = codeIn(readFileSync(code), source);
  if (!cachedData) return undefined;
  return new Script(wrap(source), { filename: script, cachedData }).runInThisContext()({});
}

function linkerFor(path: string): Linker {
  const folder = folders.get(dirname(path)) ?? new Folder(dirname(path));
  folders.set(folder.path, folder);
  return {
    get url() {
      return pathToFileURL(path).href;
    },
    require: (specifier) => folder.require(specifier),
    async import(specifier) {
      if (!specifier.startsWith('.')) return import(specifier);
      // As with Node's own, the caller's work for other threads gets under way first.
      await new Promise((resolve) => setImmediate(resolve));
      const target = join(folder.path, specifier);
      return hasScript(target) ? exportsOf(target) : import(pathToFileURL(target).href);
    },
  };
}

/** Finds what the scripts in one folder import. They name the same few modules hundreds of times. */
class Folder {
  readonly #found = new Map<string, object>();
  #node: NodeJS.Require | undefined;

  constructor(readonly path: string) {}

  require(specifier: string): object {
    const exports = this.#found.get(specifier) ?? this.#find(specifier);
    this.#found.set(specifier, exports);
    return exports;
  }

  #find(specifier: string): object {
    if (specifier.startsWith('node:')) return process.getBuiltinModule(specifier) as object;
    if (specifier.startsWith('.')) return exportsOf(join(this.path, specifier));
    this.#node ??= createRequire(join(this.path, '/'));
    const path = this.#node.resolve(specifier);
    // A quick build of that package makes no scripts.
    return hasScript(path) ? exportsOf(path) : this.#node(path);
  }
}
