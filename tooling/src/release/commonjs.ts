// Node's `require` takes an ES module, but Jest's does not, nor does TypeScript under `node16`. Under
// `node10` it also reads no `exports`. So each entry point of a tarball gets a CommonJS door.

import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Contents } from './tarball.js';

/** An entry point that is an ES module alone. */
interface Entry {
  readonly types: string;
  readonly default: string;
}

/** `contents` with entry points that any loader and any resolution takes, all leading to one copy. */
export function withCommonJs(contents: Contents, directory: string): Contents {
  const { manifest } = contents;
  const exports = (manifest.exports ?? {}) as Record<string, Partial<Entry>>;
  const entries = Object.entries(exports).filter(
    (pair): pair is [string, Entry] => pair[1].types !== undefined,
  );
  const [, main] = entries.find(([subpath]) => subpath === '.') ?? [];
  if (!main) return contents;
  const conditions = entries.map(([subpath, entry]) => [subpath, conditionsOf(entry)]);
  const subpaths = entries
    .filter(([, entry]) => entry !== main)
    .map(([subpath, { types }]) => [posix.normalize(subpath), [types]]);
  return {
    ...contents,
    manifest: {
      ...manifest,
      main: main.default,
      types: main.types,
      typesVersions: subpaths.length > 0 ? { '*': Object.fromEntries(subpaths) } : undefined,
      exports: { ...exports, ...Object.fromEntries(conditions) },
    },
    texts: Object.assign({}, ...entries.map(([, entry]) => filesOf(entry, directory))),
  };
}

function doorOf(entry: Entry): Entry {
  return {
    types: entry.types.replace(/\.ts$/, '.cts'),
    default: entry.default.replace(/\.js$/, '.cjs'),
  };
}

/** Node itself matches `module-sync`, and so never goes through the door. */
function conditionsOf(entry: Entry): object {
  const door = doorOf(entry);
  return {
    require: { types: door.types, 'module-sync': entry.default, default: door.default },
    default: entry,
  };
}

function filesOf(entry: Entry, directory: string): Record<string, string> {
  const door = doorOf(entry);
  const target = `'./${posix.basename(entry.default)}'`;
  const hasDefault = /^export default | as default\b/m.test(
    readFileSync(join(directory, entry.types), 'utf8'),
  );
  const declarations = ['*', ...(hasDefault ? ['{ default }'] : [])].map(
    (names) => `// @ts-ignore Node can require an ES module.\nexport ${names} from ${target};\n`,
  );
  const script = `// A sandbox such as Jest's loads no ES module, but Node's own loader does.
const host = require('node:vm').runInThisContext('globalThis');
const entry =
  host === globalThis
    ? require(${target})
    : host.process.getBuiltinModule('node:module').createRequire(__filename)(${target});
Object.assign(exports, entry);
Object.defineProperty(exports, '__esModule', { value: true, enumerable: false });
${hasDefault ? 'exports.default = entry.default;\n' : ''}`;
  return {
    [posix.normalize(door.types)]: declarations.join(''),
    [posix.normalize(door.default)]: script,
  };
}
