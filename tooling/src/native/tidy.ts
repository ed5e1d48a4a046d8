import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import pMap from 'p-map';
import { ToolingError } from '../errors.js';
import { listFiles } from '../list-files.js';
import { fetchSdk } from '../sdk/cache.js';
import { sdks } from '../sdk/pins.js';

/** A source file, and the folder of the compilation database that says how to compile it. */
interface Unit {
  readonly file: string;
  readonly database: string;
}

const UNITY_FILE = /\/Unity\/unity_\w+_cxx\.cxx$/;

const tidyOptions = [
  '--quiet',
  // The commands may be GCC's, and compiler warnings are the build's to report.
  '--extra-arg=-w',
];

/** Runs clang-tidy over the sources of every addon under `root`, which must be configured. */
export async function tidyCpp(root: string): Promise<void> {
  const sources = new Set(await listFiles(root, ['**/*.cc']));
  const projects = (await listFiles(root, ['packages/*/CMakeLists.txt'])).map(dirname);
  const all = (await pMap(projects, (project) => prepareUnits(project, sources))).flat();
  const units = await withoutRepeats(all);
  const clangTidy = join(await fetchSdk(sdks['clang-tidy']), 'bin', 'clang-tidy');
  const rejected: string[] = [];
  const check = async ({ file, database }: Unit): Promise<void> => {
    const { failed, all } = await execa(clangTidy, [...tidyOptions, '-p', database, file], {
      all: true,
      reject: false,
    });
    if (failed) {
      console.error(all);
      rejected.push(relative(root, file));
    }
  };
  await pMap(units, check, { concurrency: availableParallelism() });
  if (rejected.length > 0) {
    throw new ToolingError(`clang-tidy found problems in ${rejected.sort().join(', ')}.`);
  }
  console.log(`clang-tidy found no problems in ${units.length} files.`);
}

/** Kernels make the same unit for each instruction set and each addon. The last is the widest. */
async function withoutRepeats(units: readonly Unit[]): Promise<Unit[]> {
  const texts = await pMap(units, ({ file }) => readFile(file, 'utf8'));
  return [...new Map(units.map((unit, at) => [texts[at], unit])).values()];
}

/**
 * Writes a database that has one command for each of the project's own sources, because clang-tidy
 * runs every command that it finds.
 */
async function prepareUnits(project: string, sources: ReadonlySet<string>): Promise<Unit[]> {
  const complete = join(project, 'build', 'compile_commands.json');
  if (!existsSync(complete)) {
    throw new ToolingError(`${complete} does not exist. Run \`pnpm lint:tidy\`, which writes it.`);
  }
  const commands: { file: string }[] = JSON.parse(await readFile(complete, 'utf8'));
  // CMake writes a file that includes all the sources of a target which is compiled as one.
  const own = commands.filter(({ file }) => sources.has(file) || UNITY_FILE.test(file));
  const byFile = new Map(own.map((command) => [command.file, command]));
  const database = join(project, 'build', 'tidy');
  await mkdir(database, { recursive: true });
  await writeFile(join(database, 'compile_commands.json'), JSON.stringify([...byFile.values()]));
  return [...byFile.keys()].map((file) => ({ file, database }));
}
