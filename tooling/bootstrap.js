// Installs and builds the workspace with the pinned pnpm, on a machine that may have only npm.
// It runs before anything is installed, so it is plain JavaScript and imports only Node's modules.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';

const usage = `Usage: node tooling/bootstrap.js COMMAND
  setup                  install and build
  run SCRIPT [ARGS...]   the same, then run one of the workspace's scripts
  node FILE [ARGS...]    the same, then run one of its programs in the caller's folder
  pack [PACKAGES...]     the same, then write the tarballs; given names such as core, only for those
  demo FOLDER [ARGS...]  install and build only what the example in that folder needs, then run it`;

const root = dirname(import.meta.dirname);
const BUILD_TOOLS = ['--filter=.', '--filter=@tensorport/tooling'];
const caller = process.env.INIT_CWD ?? '.';

/**
 * Runs a program, and ends this process with the same status if it fails.
 *
 * @param {string} file
 * @param {readonly string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {string} Its standard output, if that is a pipe.
 */
function run(file, args, options) {
  const result = spawnSync(file, args, { cwd: root, stdio: 'inherit', ...options });
  if (result.error) {
    console.error(`Cannot start ${file}: ${result.error.message}`);
    process.exit(1);
  }
  if (result.status !== 0) {
    process.exit(result.signal ? 128 + constants.signals[result.signal] : result.status);
  }
  return String(result.stdout ?? '').trim();
}

/**
 * Puts the version of pnpm that `packageManager` names on the PATH, where turbo also looks for it.
 *
 * @returns {void}
 */
function providePnpm() {
  /** @type {{ packageManager: string }} */
  const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const installed = spawnSync('pnpm', ['--version'], { cwd: root, encoding: 'utf8' });
  if (`pnpm@${installed.stdout?.trim()}` !== packageManager) {
    const exec = ['exec', '--yes', '--prefer-offline', `--package=${packageManager}`];
    const pnpm = run('npm', [...exec, '--call=command -v pnpm'], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    process.env.PATH = `${dirname(pnpm)}${delimiter}${process.env.PATH}`;
  }
}

/**
 * Runs pnpm. Progress goes to stderr, so that stdout holds only what runs afterwards.
 *
 * @param {readonly string[]} args
 * @returns {void}
 */
function runPnpm(...args) {
  run('pnpm', args, { stdio: ['ignore', process.stderr, process.stderr] });
}

/**
 * @param {readonly string[]} filters
 * @param {{ production?: boolean }} [options] It decides, whatever NODE_ENV says.
 * @returns {void}
 */
function install(filters = [], { production = false } = {}) {
  // Nobody answers a prompt.
  const unattended = [`--prod=${production}`, '--config.confirmModulesPurge=false'];
  runPnpm('install', '--frozen-lockfile', ...unattended, ...filters);
}

/** @returns {void} */
function setUp() {
  providePnpm();
  install();
  runPnpm('run', 'build');
}

/**
 * Installs and builds these packages alone. turbo would also build what their tests depend on, so
 * it is given only the addons.
 *
 * @param {readonly string[]} names
 * @returns {void}
 */
function setUpOnly(names) {
  const filters = names.map(
    (name) => `--filter=${name === 'tensorport' ? name : `@tensorport/${name}`}`,
  );
  providePnpm();
  install([...BUILD_TOOLS, ...filters]);
  runPnpm('run', 'build:addons', ...filters);
  runPnpm(...filters, 'run', 'build');
}

/**
 * The package in `folder`, and those of the workspace that it needs in order to run. pnpm's own filter
 * would also take optional peers, which are all the backends.
 *
 * @param {string} folder
 * @returns {{ name: string, path: string }[]}
 */
function neededBy(folder) {
  const list = ['list', '--recursive', '--depth=-1', '--json'];
  /** @type {{ name: string, path: string }[]} */
  const workspace = JSON.parse(run('pnpm', list, { stdio: 'pipe' }));
  const needed = new Set(workspace.filter(({ path }) => path === resolve(root, folder)));
  for (const { path } of needed) {
    const { dependencies = {} } = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'));
    for (const other of workspace) if (other.name in dependencies) needed.add(other);
  }
  return [...needed];
}

/**
 * Installs and builds what an example needs at run time, while it downloads its model.
 *
 * @param {string} folder
 * @param {readonly string[]} args
 * @returns {Promise<void>}
 */
async function demo(folder, args) {
  providePnpm();
  const needed = neededBy(folder);
  const filters = needed.map(({ name }) => `--filter=${name}`);
  const packages = needed.map(({ path }) => path);
  // A production install would take the development tools out of a workspace that has them.
  const hasTools = existsSync(join(root, 'node_modules/turbo'));
  install(hasTools ? [] : [...BUILD_TOOLS, ...filters], { production: !hasTools });

  const { buildAddons, extractTables, follow, report, transpile } = await import(
    './quick-build.js'
  );
  report('Building. The first time, the C++ takes about a minute.');
  await transpile([import.meta.dirname, ...packages]);
  const main = resolve(root, folder, 'dist/main.js');
  // If the download fails, the run below says why.
  const download = follow('model', [main, '--download-only', ...args], caller);
  if (!(await buildAddons(packages)) || !(await extractTables(packages))) process.exit(1);
  await download;
  report('Running.\n');
  run(process.execPath, [main, ...args], { cwd: caller });
}

/**
 * npm drops the `--` that comes before a script's arguments, and pnpm passes it on.
 *
 * @param {readonly string[]} args
 * @returns {readonly string[]}
 */
function withoutSeparator(args) {
  const startedByPnpm = process.env.npm_config_user_agent?.startsWith('pnpm/');
  return startedByPnpm && args[0] === '--' ? args.slice(1) : args;
}

const [command, target, ...rest] = process.argv.slice(2);
const args = withoutSeparator(rest);

if (command === 'setup' && !target) {
  setUp();
} else if (command === 'run' && target) {
  setUp();
  run('pnpm', ['run', target, ...args]);
} else if (command === 'node' && target) {
  setUp();
  run(process.execPath, [resolve(root, target), ...args], { cwd: caller });
} else if (command === 'demo' && target) {
  await demo(target, args);
} else if (command === 'pack') {
  const names = target ? [target, ...args] : [];
  if (target) setUpOnly(names);
  else setUp();
  run(process.execPath, ['tooling/bin/tensorport-tooling.js', 'pack', ...names]);
} else {
  console.error(usage);
  process.exitCode = 2;
}
