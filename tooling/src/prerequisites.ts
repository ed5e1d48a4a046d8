import { execa } from 'execa';
import which from 'which';
import { ToolingError } from './errors.js';

/** A program, and the arguments that start it. */
export type Command = readonly [file: string, ...args: string[]];

interface Prerequisite {
  readonly description: string;
  /** In order of preference. */
  readonly candidates: readonly Command[];
  readonly debianPackage: string;
  readonly fedoraPackage: string;
}

const prerequisites = {
  pip: {
    description: 'pip, which downloads the SDKs',
    candidates: [['pip3'], ['pip'], ['python3', '-m', 'pip']],
    debianPackage: 'python3-pip',
    fedoraPackage: 'python3-pip',
  },
  cargo: {
    description:
      "cargo 1.82 or later, which downloads Highway's, ggml's and IREE's sources (rustup has the newest)",
    candidates: [['cargo']],
    debianPackage: 'cargo',
    fedoraPackage: 'cargo',
  },
  compiler: {
    description: 'a C++20 compiler (g++ or clang++)',
    candidates: [['g++'], ['clang++']],
    debianPackage: 'g++',
    fedoraPackage: 'gcc-c++',
  },
  make: {
    description: 'make or ninja',
    candidates: [['ninja'], ['make']],
    debianPackage: 'make',
    fedoraPackage: 'make',
  },
} satisfies Record<string, Prerequisite>;

/** A tool that the contributor installs, as opposed to an SDK that the build fetches. */
export type ToolName = keyof typeof prerequisites;

/** Every tool that a full build needs. */
export const toolNames = Object.keys(prerequisites) as readonly ToolName[];

/** Finds each tool's command, or throws one error that lists all the missing ones. */
export async function requireTools<Name extends ToolName>(
  names: readonly Name[],
): Promise<Record<Name, Command>> {
  const found = {} as Record<Name, Command>;
  const missing: Prerequisite[] = [];
  for (const name of names) {
    const command = await findCommand(prerequisites[name]);
    if (command) {
      found[name] = command;
    } else {
      missing.push(prerequisites[name]);
    }
  }
  if (missing.length > 0) {
    throw new ToolingError(describeMissing(missing));
  }
  return found;
}

async function findCommand({ candidates }: Prerequisite): Promise<Command | undefined> {
  for (const command of candidates) {
    if (await isInstalled(command)) {
      return command;
    }
  }
  return undefined;
}

async function isInstalled([file, ...args]: Command): Promise<boolean> {
  if (args.length === 0) {
    return (await which(file, { nothrow: true })) !== null;
  }
  // An interpreter may be installed without the module that its arguments name.
  const { failed } = await execa(file, [...args, '--version'], { reject: false });
  return !failed;
}

function describeMissing(missing: readonly Prerequisite[]): string {
  return [
    'The build needs tools that are not on the PATH:',
    ...missing.map((tool) => `  - ${tool.description}`),
    `On Debian or Ubuntu: sudo apt-get install ${missing.map((tool) => tool.debianPackage).join(' ')}`,
    `On Fedora: sudo dnf install ${missing.map((tool) => tool.fedoraPackage).join(' ')}`,
  ].join('\n');
}
