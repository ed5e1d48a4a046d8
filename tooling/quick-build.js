// Builds what a package needs in order to run, and no more: JavaScript with no check of its types, the
// addons and the tables. It also builds the tooling, so it is plain JavaScript.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { build, transform } from 'esbuild';

const TOOL = join(import.meta.dirname, 'bin/tensorport-tooling.js');
/** What the tooling, ninja and make print as they go. */
const PROGRESS = /^(Fetching |Downloading |\[[\d\s/%]+\] (Building|Linking) )/;

/**
 * Says what is happening, and when since the start.
 *
 * @param {string} text
 * @returns {void}
 */
export function report(text) {
  console.error(`[${String(Math.round(process.uptime())).padStart(3)} s] ${text}`);
}

/**
 * Writes each package's dist/, unless it is newer than its sources, as it is after a full build.
 *
 * @param {readonly string[]} packages Their folders.
 * @returns {Promise<void>}
 */
export async function transpile(packages) {
  for (const folder of packages) {
    const [source, outdir] = [join(folder, 'src'), join(folder, 'dist')];
    const sources = filesIn(source);
    if (lastChange(filesIn(outdir)) >= lastChange(sources)) continue;
    rmSync(outdir, { recursive: true, force: true });
    const entryPoints = sources.filter((path) => /(?<!\.d)\.ts$/.test(path));
    await build({ entryPoints, outbase: source, outdir, target: 'es2022', sourcemap: true });
  }
}

/**
 * Builds the addons of those packages that have any, side by side.
 *
 * @param {readonly string[]} packages Their folders.
 * @returns {Promise<boolean>} Whether all were built. If not, it has printed why.
 */
export async function buildAddons(packages) {
  const builds = packages.map(async (folder) => {
    /** @type {{ scripts?: Record<string, string> }} */
    const { scripts } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const [, ...args] = scripts?.['build:native']?.split(' ') ?? [];
    if (args.length === 0) return true;
    const { succeeded, output } = await follow(basename(folder), [TOOL, ...args], folder);
    if (!succeeded) console.error(output);
    return succeeded;
  });
  return (await Promise.all(builds)).every(Boolean);
}

/**
 * Saves what each `scripts/extract-NAME.ts` prints as `dist/NAME.json`, unless that is there.
 *
 * @param {readonly string[]} packages Their folders.
 * @returns {Promise<boolean>} Whether all were saved. If not, it has printed why.
 */
export async function extractTables(packages) {
  for (const folder of packages) {
    for (const script of filesIn(join(folder, 'scripts'))) {
      const [, name] = /^extract-(.+)\.ts$/.exec(basename(script)) ?? [];
      const table = join(folder, 'dist', `${name}.json`);
      if (!name || existsSync(table)) continue;
      const { code } = await transform(readFileSync(script), { loader: 'ts' });
      // A script imports the tooling, which only here is sure to be found.
      const { status, stdout } = spawnSync(process.execPath, ['--input-type=module'], {
        cwd: import.meta.dirname,
        input: code,
        stdio: ['pipe', 'pipe', 'inherit'],
      });
      if (status !== 0) return false;
      writeFileSync(table, stdout);
    }
  }
  return true;
}

/**
 * Runs Node, and reports the lines that show its progress.
 *
 * @param {string} name
 * @param {readonly string[]} args
 * @param {string} cwd
 * @returns {Promise<{ succeeded: boolean, output: string }>}
 */
export async function follow(name, args, cwd) {
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  /** @type {string[]} */
  const lines = [];
  for (const stream of [child.stdout, child.stderr]) {
    createInterface(stream).on('line', (line) => {
      lines.push(line);
      if (PROGRESS.test(line)) report(`${name}: ${line.replace(/ (C|CXX) .*/, '')}`);
    });
  }
  const [status] = await once(child, 'close');
  return { succeeded: status === 0, output: lines.join('\n') };
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesIn(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) =>
    join(folder, name),
  );
}

/**
 * @param {readonly string[]} paths
 * @returns {number}
 */
function lastChange(paths) {
  return Math.max(0, ...paths.map((path) => statSync(path).mtimeMs));
}
