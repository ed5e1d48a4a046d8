import { existsSync, realpathSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ToolingError } from '../errors.js';
import { supportedArchitecture } from '../platform.js';
import { requireTools } from '../prerequisites.js';
import { replaceFile } from '../replace-file.js';
import { runTool } from '../run-tool.js';
import { type SanitizerName, sanitizers } from '../sanitize/sanitizers.js';
import { fetchSdk } from '../sdk/cache.js';
import { type SdkName, sdks } from '../sdk/pins.js';

/** CMake reads these only when it first configures a build folder. */
const compilerVariables = ['CC', 'CXX', 'CFLAGS', 'CXXFLAGS', 'LDFLAGS'];

/** What to build, and how. */
export interface AddonOptions {
  readonly sdks: readonly SdkName[];
  /** Builds in `build/<sanitizer>`, where the addons stay, so that none can be packed. */
  readonly sanitizer?: SanitizerName | undefined;
}

/** Builds the addons of the package in `directory` into its `prebuilds/<platform>-<arch>`. */
export async function buildAddon(directory: string, given: AddonOptions): Promise<void> {
  const options = await configureAddon(directory, given);
  const output = join(directory, 'build', given.sanitizer ?? '', 'Release');
  // The output folder keeps the addon of a target that has since been renamed or removed.
  await removeAddons(output, await listAddons(output));
  await runCmakeJs(directory, 'build', [...options, `--parallel=${availableParallelism()}`]);
  if (given.sanitizer) return;
  await installAddons(output, join(directory, 'prebuilds', `${process.platform}-${process.arch}`));
}

/**
 * Configures the `build` folder of the package in `directory`, which writes
 * `build/compile_commands.json`. Returns the options that cmake-js needs to build there.
 */
export async function configureAddon(
  directory: string,
  { sdks: sdkNames, sanitizer }: AddonOptions,
): Promise<string[]> {
  supportedArchitecture();
  await checkManifest(directory);
  const nativeDirectory = findCoreNativeDirectory(directory);
  const { make } = await requireTools(['pip', 'compiler', 'make']);
  const [cmake, sdkDefinitions] = await Promise.all([
    fetchSdk(sdks.cmake),
    Promise.all(sdkNames.map(sdkDefinition)),
  ]);
  const build = join(directory, 'build', sanitizer ?? '');
  const options = [
    `--directory=${directory}`,
    `--cmake-path=${join(cmake, 'bin', 'cmake')}`,
    `--generator=${make[0] === 'ninja' ? 'Ninja' : 'Unix Makefiles'}`,
    '--config=Release',
    '--log-level=error',
    '--CDCMAKE_EXPORT_COMPILE_COMMANDS=ON',
    // Scanning adds flags of GCC's that clang-tidy refuses, and no addon uses C++ modules.
    '--CDCMAKE_CXX_SCAN_FOR_MODULES=OFF',
    `--CDTENSORPORT_NATIVE_DIR=${nativeDirectory}`,
    ...sdkDefinitions,
    ...(sanitizer ? [`--out=${build}`, ...sanitizerDefinitions(sanitizer)] : []),
  ];
  await discardIncompatibleBuild(build, options);
  await runCmakeJs(directory, 'configure', options);
  return options;
}

async function checkManifest(directory: string): Promise<void> {
  const path = join(directory, 'package.json');
  if (!existsSync(path)) {
    throw new ToolingError(`${path} does not exist. Run this command in a package's folder.`);
  }
  const manifest: { binary?: { napi_versions?: number[] } } = JSON.parse(
    await readFile(path, 'utf8'),
  );
  if (!manifest.binary?.napi_versions) {
    throw new ToolingError(
      `${path} needs "binary": { "napi_versions": [8] }, or cmake-js downloads Node's headers.`,
    );
  }
}

/** Searches as Node does, but ignores core's `exports`, which name no folders. */
function findCoreNativeDirectory(directory: string): string {
  const core = '@tensorport/core';
  const searched = createRequire(join(directory, 'package.json')).resolve.paths(core) ?? [];
  const found = searched.map((modules) => join(modules, core, 'native')).find(existsSync);
  if (!found) {
    throw new ToolingError(
      `${core}/native cannot be found from ${directory}. Depend on ${core} and run \`pnpm install\`.`,
    );
  }
  return realpathSync(found);
}

async function sdkDefinition(name: SdkName): Promise<string> {
  const variable = `TENSORPORT_SDK_${name.toUpperCase().replaceAll('-', '_')}`;
  return `--CD${variable}=${await fetchSdk(sdks[name])}`;
}

function sanitizerDefinitions(name: SanitizerName): string[] {
  const { flags, cxxFlags, linkFlags } = sanitizers[name];
  // Optimizing would take longer than it saves. Without NDEBUG, IREE asserts how it is called.
  const shared = ['-O0', '-g1', ...flags];
  return [
    `--CDCMAKE_C_FLAGS_RELEASE=${shared.join(' ')}`,
    `--CDCMAKE_CXX_FLAGS_RELEASE=${[...shared, ...cxxFlags].join(' ')}`,
    `--CDCMAKE_MODULE_LINKER_FLAGS=${linkFlags.map((flag) => `"${flag}"`).join(' ')}`,
  ];
}

/** CMake refuses a build folder that has moved or has another generator, and keeps its compiler. */
async function discardIncompatibleBuild(build: string, options: readonly string[]): Promise<void> {
  const record = join(build, 'tensorport-settings.json');
  const settings = JSON.stringify([options, compilerVariables.map((name) => process.env[name])]);
  if (!existsSync(record) || (await readFile(record, 'utf8')) !== settings) {
    await rm(build, { recursive: true, force: true });
    await mkdir(build, { recursive: true });
    await writeFile(record, settings);
  }
}

async function runCmakeJs(
  directory: string,
  step: 'configure' | 'build',
  options: readonly string[],
): Promise<void> {
  const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  await runTool(
    [process.execPath, cmakeJs, step, ...options],
    `CMake could not ${step} ${directory}. Its messages are above.`,
  );
}

async function installAddons(output: string, prebuilds: string): Promise<void> {
  const built = await listAddons(output);
  if (built.length === 0) {
    throw new ToolingError(`The build wrote no .node file into ${output}. Check CMakeLists.txt.`);
  }
  for (const name of built) {
    await replaceFile(join(output, name), join(prebuilds, name));
  }
  const outdated = (await listAddons(prebuilds)).filter((name) => !built.includes(name));
  await removeAddons(prebuilds, outdated);
}

async function listAddons(directory: string): Promise<string[]> {
  const names = existsSync(directory) ? await readdir(directory) : [];
  return names.filter((name) => name.endsWith('.node'));
}

async function removeAddons(directory: string, names: readonly string[]): Promise<void> {
  await Promise.all(names.map((name) => rm(join(directory, name))));
}
