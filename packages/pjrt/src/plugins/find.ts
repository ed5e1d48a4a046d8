import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TensorportError } from '@tensorport/core';
import {
  invalidArgument,
  isShortage,
  quote,
  resolveRuntimeFile,
  sitePackages,
} from '@tensorport/core/backend';
import { firstPresent } from './files.js';

const VARIABLE = 'PJRT_NAMES_AND_LIBRARY_PATHS';

/** Anything else, which has a slash or a dot, is a path. */
const NAME = /^[\w-]+$/;

/** How one of the well-known plugins is distributed. */
interface Distribution {
  readonly npmPackage?: string;
  /** Where its wheels put it in a site-packages folder, the best first. */
  readonly wheelPaths: readonly string[];
  readonly install: string;
}

const DISTRIBUTIONS = new Map<string, Distribution>(
  Object.entries({
    cpu: {
      npmPackage: '@tensorport/xla-cpu',
      wheelPaths: ['xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so'],
      install: 'npm install @tensorport/xla-cpu',
    },
    cuda: {
      wheelPaths: [13, 12].map((major) => `jax_plugins/xla_cuda${major}/xla_cuda_plugin.so`),
      install: 'pip install "jax-cuda13-plugin[with-cuda]"',
    },
    tpu: { wheelPaths: ['libtpu/libtpu.so'], install: 'pip install libtpu' },
  }),
);

/** The absolute path of the plugin that a path, a file URL or a name stands for. */
export async function findPlugin(plugin: string | URL): Promise<string> {
  if (plugin instanceof URL || /^[a-z]+:\/\//.test(plugin)) return pathOf(plugin);
  if (!NAME.test(plugin)) return resolve(plugin);
  const listed = listedPlugins();
  const path = listed.get(plugin);
  if (path !== undefined) return checkListed(plugin, resolve(path));
  const distribution = DISTRIBUTIONS.get(plugin);
  if (distribution) return findInstalled(plugin, distribution);
  const names = new Set([...DISTRIBUTIONS.keys(), ...listed.keys()]);
  throw notFound(
    plugin,
    [`${VARIABLE}, which does not list it`],
    `Use one of ${[...names].join(', ')}, or a path such as ./${plugin}.so.`,
  );
}

function pathOf(url: string | URL): string {
  try {
    return fileURLToPath(url);
  } catch {
    throw invalidArgument('plugin', 'a name, a path or a file URL', String(url));
  }
}

/** Reads the variable as JAX does: `name:path,name:path`. */
function listedPlugins(): Map<string, string> {
  const entries = (process.env[VARIABLE] ?? '').split(',').filter((entry) => entry.trim());
  return new Map(
    entries.map((entry) => {
      const [, name, path] = /^([^:]+):(.+)$/.exec(entry.trim()) ?? [];
      if (!name || !path) throw invalidArgument(`each entry of ${VARIABLE}`, 'name:path', entry);
      return [name, path];
    }),
  );
}

/** Looking further would hide the mistake, and run another plugin than the one that is meant. */
async function checkListed(name: string, path: string): Promise<string> {
  if (await firstPresent([path])) return path;
  throw notFound(name, [`${path}, which ${VARIABLE} gives`], 'Correct the variable.');
}

async function findInstalled(name: string, distribution: Distribution): Promise<string> {
  const { npmPackage, wheelPaths, install } = distribution;
  const packaged = npmPackage && findInPackage(npmPackage);
  if (packaged) return packaged;
  const paths = (await sitePackages()).flatMap((site) => wheelPaths.map((p) => join(site, p)));
  const path = await firstPresent(paths);
  if (path) return path;
  const tried = [
    `${VARIABLE}, which does not list it`,
    ...(npmPackage ? [`the package ${npmPackage}, from ${import.meta.url}`] : []),
    ...(paths.length > 0 ? paths : ['the active Python environment, of which there is none']),
  ];
  throw notFound(name, tried, `Run \`${install}\`, or pass a path as the plugin option.`);
}

function findInPackage(npmPackage: string): string | undefined {
  try {
    return resolveRuntimeFile(import.meta.url, npmPackage, 'plugin');
  } catch (error) {
    if (isShortage(error)) throw error;
    return undefined;
  }
}

function notFound(name: string, tried: readonly string[], fix: string): TensorportError {
  const places = tried.map((place) => `\n  ${place}`).join('');
  const detail = `the PJRT plugin ${quote(name)} was not found. Tried:${places}\n`;
  return new TensorportError('RUNTIME_NOT_FOUND', detail, { fix });
}
