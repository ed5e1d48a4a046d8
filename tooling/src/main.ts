import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { ToolingError } from './errors.js';
import { buildAddon, configureAddon } from './native/addon.js';
import { formatCpp } from './native/format.js';
import { tidyCpp } from './native/tidy.js';
import { supportedArchitecture } from './platform.js';
import { requireTools, toolNames } from './prerequisites.js';
import { formatPython, lintPython, typeCheckPython } from './python/checks.js';
import { lintTarballs } from './release/lint.js';
import { packRelease } from './release/pack.js';
import { buildRuntime, type SdkFile } from './runtime.js';
import { type SanitizerName, sanitizerNames } from './sanitize/sanitizers.js';
import { sanitizeWorkspace } from './sanitize/workspace.js';
import { fetchSdk } from './sdk/cache.js';
import { isSdkName, type SdkName, sdks } from './sdk/pins.js';

interface BuildFlags {
  readonly sdk?: SdkName[];
  readonly sanitizer?: SanitizerName;
  readonly configureOnly?: true;
}

function parseSdkName(name: string): SdkName {
  if (!isSdkName(name)) {
    throw new InvalidArgumentError(`The pinned SDKs are ${Object.keys(sdks).join(', ')}.`);
  }
  return name;
}

function parseSdkFile(argument: string): SdkFile {
  const [sdk = '', path] = argument.split(':');
  if (!path) {
    throw new InvalidArgumentError('Expected SDK:PATH.');
  }
  return { sdk: parseSdkName(sdk), path };
}

function repeatable<T>(parse: (argument: string) => T): (argument: string, earlier?: T[]) => T[] {
  return (argument, earlier = []) => [...earlier, parse(argument)];
}

const program = new Command('tensorport-tooling').description(
  'Builds and checks the package or workspace in the current folder.',
);

program
  .command('check-machine')
  .description('check that the platform is supported and has the tools that a build needs')
  .action(async () => {
    supportedArchitecture();
    await requireTools(toolNames);
  });

program
  .command('fetch')
  .description("fetch an SDK unless it is cached, and print its folder's path")
  .argument('<sdk>', Object.keys(sdks).join(', '), parseSdkName)
  .option('--if-available', 'do nothing if it has no build for this architecture')
  .action(async (name: SdkName, { ifAvailable }: { ifAvailable?: true }) => {
    if (ifAvailable && !(supportedArchitecture() in sdks[name].archives)) return;
    console.log(await fetchSdk(sdks[name]));
  });

program
  .command('build-addon')
  .description("build a package's addons into prebuilds/")
  .option('--sdk <name>', 'give CMake an SDK as TENSORPORT_SDK_<NAME>', repeatable(parseSdkName))
  .option('--configure-only', 'stop once build/compile_commands.json is written')
  .addOption(
    new Option('--sanitizer <name>', 'build into build/<name> instead').choices(sanitizerNames),
  )
  .action(async ({ sdk = [], sanitizer, configureOnly }: BuildFlags) => {
    await (configureOnly ? configureAddon : buildAddon)(process.cwd(), { sdks: sdk, sanitizer });
  });

program
  .command('sanitize')
  .description("run the built workspace's tests of native code under a sanitizer")
  .addArgument(new Argument('<sanitizer>').choices(sanitizerNames))
  .argument('[packages...]', 'such as pjrt; all that have an addon by default')
  .option('--short', 'take only the addons and tests that fit into CI', false)
  .action((name: SanitizerName, only: string[], { short }: { short: boolean }) =>
    sanitizeWorkspace(process.cwd(), name, { only, short }),
  );

program
  .command('build-runtime')
  .description("put files from the SDKs into a runtime package's lib/")
  .argument('<files...>', 'each as SDK:PATH', repeatable(parseSdkFile))
  .action((files: SdkFile[]) => buildRuntime(process.cwd(), files));

program
  .command('pack')
  .description("write the built workspace's tarballs into release/, and print their paths")
  .argument('[packages...]', 'such as core; all by default')
  .option('--smallest', 'compress as much as gzip can, which takes minutes')
  .action(async (names: string[], { smallest }: { smallest?: true }) => {
    const options = { only: names.length > 0 ? names : undefined, level: smallest && 9 };
    console.log((await packRelease(process.cwd(), options)).join('\n'));
  });

program
  .command('lint-tarballs')
  .description('pack, and run publint and are-the-types-wrong on the tarballs')
  .action(async () => lintTarballs(await packRelease(process.cwd())));

program
  .command('format-cpp')
  .description("run clang-format on the workspace's C++")
  .option('--check', 'fail instead of changing a file', false)
  .action((options: { check: boolean }) => formatCpp(process.cwd(), options));

program
  .command('tidy-cpp')
  .description("run clang-tidy on the workspace's configured addons")
  .action(() => tidyCpp(process.cwd()));

program
  .command('format-python')
  .description("run ruff's formatter on the workspace's Python")
  .option('--check', 'fail instead of changing a file', false)
  .action((options: { check: boolean }) => formatPython(process.cwd(), options));

program
  .command('lint-python')
  .description("run ruff's linter on the workspace's Python")
  .action(() => lintPython(process.cwd()));

program
  .command('type-check-python')
  .description("run mypy on the workspace's Python, except for tests")
  .action(() => typeCheckPython(process.cwd()));

program
  .command('report-api')
  .description("rewrite the API reports of the workspace's packages")
  .option('--check', 'fail instead of changing a report', false)
  .action(async (options: { check: boolean }) => {
    // API Extractor loads a whole TypeScript compiler, which no other command should wait for.
    const { reportApis } = await import('./api-reports.js');
    await reportApis(process.cwd(), options);
  });

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof ToolingError)) {
    throw error;
  }
  console.error(error.message);
  process.exitCode = 1;
}
