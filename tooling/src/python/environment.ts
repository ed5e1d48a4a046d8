import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { ToolingError } from '../errors.js';
import { cachedFolder } from '../sdk/cached-folder.js';
import { OLDEST_PYTHON, type Packages } from './pins.js';

/** The machine's own Python. */
interface Interpreter {
  readonly path: string;
  readonly version: readonly [major: number, minor: number];
  /** Names the compiled modules that it can load, such as `cpython-311-x86_64-linux-gnu`. */
  readonly abi: string;
}

/** How to start Python so that it imports from its environments and its standard library only. */
export interface PythonCommand {
  readonly file: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

const DESCRIBE_INTERPRETER = `import json, sys, sysconfig
abi = sysconfig.get_config_var("SOABI")
print(json.dumps({"path": sys.executable, "version": sys.version_info[:2], "abi": abi}))`;

/** Finds `python3` on the PATH, and throws if it is missing or too old for the pins. */
export async function findInterpreter(): Promise<Interpreter> {
  const { major, minor } = OLDEST_PYTHON;
  const need = `The pinned Python packages need Python ${major}.${minor} or later`;
  const { failed, stdout } = await execa('python3', ['-I', '-c', DESCRIBE_INTERPRETER], {
    reject: false,
  });
  if (failed) {
    throw new ToolingError(`${need}, but the PATH has no python3 that runs. Install it.`);
  }
  const interpreter = JSON.parse(stdout) as Interpreter;
  if (interpreter.version[1] < minor) {
    const actual = `${interpreter.path} is ${interpreter.version.join('.')}`;
    throw new ToolingError(`${need}, but ${actual}. Put a newer python3 first on the PATH.`);
  }
  return interpreter;
}

/** Installs the environments that the SDK cache lacks. Where two have a package, the first wins. */
export async function preparePython(
  environments: Readonly<Record<string, Packages>>,
): Promise<PythonCommand> {
  const interpreter = await findInterpreter();
  const folders = await Promise.all(
    Object.entries(environments).map(([name, packages]) =>
      cachedFolder({
        name: `python-${name}`,
        key: [interpreter.abi, packages],
        make(target, scratch) {
          console.error(`Fetching the Python environment ${name}`);
          return install(interpreter, packages, target, scratch);
        },
      }),
    ),
  );
  return {
    file: interpreter.path,
    // Without the `site` module, the machine's own packages are out of sight.
    args: ['-S'],
    env: {
      PYTHONPATH: folders.join(delimiter),
      // Keeps bytecode out of the source tree.
      PYTHONPYCACHEPREFIX: join(folders[0] ?? '', '.bytecode'),
      PYTHONUTF8: '1',
    },
  };
}

/** `--target` needs no venv module, which Debian leaves out of its Python. */
async function install(
  interpreter: Interpreter,
  packages: Packages,
  target: string,
  scratch: string,
): Promise<void> {
  const requirements = Object.entries(packages).map(([name, version]) => `${name}==${version}`);
  const result = await execa(
    interpreter.path,
    [
      '-m',
      'pip',
      'install',
      '--quiet',
      '--no-input',
      '--disable-pip-version-check',
      '--no-deps',
      '--no-compile',
      '--only-binary=:all:',
      `--target=${target}`,
      ...requirements,
    ],
    {
      // Either setting, in a user's configuration, makes pip refuse `--target`.
      env: { TMPDIR: scratch, PIP_USER: '0', PIP_REQUIRE_VIRTUALENV: '0' },
      stdin: 'ignore',
      reject: false,
    },
  );
  if (result.failed) {
    throw new ToolingError(
      `pip could not install ${requirements.join(' ')}. Check the network and pip's configuration.\n` +
        (result.stderr || (result.shortMessage ?? '')),
    );
  }
}
