import { statSync } from 'node:fs';
import { runInThisContext } from 'node:vm';

/** The global object of Node's own context, even where this file runs in another. */
const host: typeof globalThis = runInThisContext('globalThis');

/** The ES modules that do the work, always from Node's own loader, which keeps one copy of them. */
export async function loadRuntime(): Promise<typeof import('./handler.js')> {
  // A sandbox such as Jest's has no `import`, and makes its modules anew for each test file.
  if (host !== globalThis) {
    return host.process.getBuiltinModule('node:module').createRequire(__filename)('./handler.js');
  }
  // If its last `stat` was of a pipe, such as stdin, Node follows no link, and loads a package twice.
  statSync(__filename);
  // Under a hook such as tsx's, `require` would give a translated copy.
  return import('./handler.js');
}
