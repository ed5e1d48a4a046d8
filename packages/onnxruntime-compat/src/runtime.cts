import { runInThisContext } from 'node:vm';

type Runtime = typeof import('./handler.js');

/** The global object of Node's own context, even where this file runs in another. */
const host: typeof globalThis = runInThisContext('globalThis');

async function load(): Promise<Runtime> {
  // A sandbox such as Jest's loads no ES module, and makes its modules anew for each test file. Node's own
  // loader keeps one copy of the runtime, with one pool of threads.
  if (host !== globalThis) {
    return host.process.getBuiltinModule('node:module').createRequire(__filename)('./handler.js');
  }
  try {
    return require('./handler.js');
  } catch {
    // `require` refuses an ES module whose imports another `import` is still loading.
    return import('./handler.js');
  }
}

/** The ES modules that do the work. A failure to load them shows at `create`. */
export const runtime: Promise<Runtime> = load();
runtime.catch(() => {});
