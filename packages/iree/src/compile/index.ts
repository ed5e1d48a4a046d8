import type { AbortOptions } from '@tensorport/core';
import {
  bytesOf,
  checkOptionNames,
  invalidArgument,
  isBytes,
  messageOf,
  paced,
  readStableHlo,
  signalOf,
  TensorportError,
  type TensorType,
} from '@tensorport/core/backend';
import type { CompileTarget, IreeDriver } from '../api.js';
import { withEntryPoint } from './entry-point.js';
import { featureMarker } from './features.js';
import { checkSettings, fallbackFlags, flagsFor, flagsForProgram, linkerFlags } from './flags.js';
import { withExactFunctions } from './functions/index.js';
import { withGuards } from './guards.js';
import { type Invocation, type Products, runCompiler } from './process.js';
import { readProgram } from './read.js';
import { CHECKS_SIZES, KEEP_CHECKS, withSizeChecks } from './size-checks.js';
import { runBytesIn, STATISTICS_FLAGS } from './statistics.js';
import { findTools } from './tools.js';
import { mayWriteInputs } from './writes.js';

/**
 * How to compile a module.
 * @public
 */
export interface CompileModuleOptions extends AbortOptions {
  /** The driver that will run it. Default: `local-task`, whose modules also suit `local-sync`. */
  readonly driver?: IreeDriver;
  /** The processor that will run it. Default: this machine's CPU, or any recent GPU. */
  readonly target?: CompileTarget | undefined;
  /** More flags for `iree-compile`. They override the backend's own. */
  readonly flags?: readonly string[] | undefined;
}

const OPTION_NAMES = Object.keys({
  driver: 0,
  target: 0,
  flags: 0,
  signal: 0,
} satisfies Record<keyof CompileModuleOptions, 0>);

interface Request extends Omit<CompileModuleOptions, 'signal'> {
  readonly driver: IreeDriver;
  readonly entryPoint: string;
  /** The types of the entry point's last parameters, which the module reads as IREE parameters. */
  readonly constants: readonly TensorType[];
  readonly signal?: AbortSignal | undefined;
}

interface Compiled {
  readonly vmfb: Uint8Array;
  /** What the code needs of a CPU. Empty on a GPU. */
  readonly features: readonly string[];
  /** Whether a run may overwrite its inputs, and so needs copies of them. */
  readonly writesInputs: boolean;
  /** The least that a run allocates, its outputs included. */
  readonly runBytes: number;
}

/** Changes whenever the same program and flags would compile to a different module. */
const REWRITES_VERSION = 7;

/** What shapes a client's modules besides the program and the request, for the cache's key. */
export function compilerSettings(driver: IreeDriver, target?: CompileTarget): string {
  return [`rewrites=${REWRITES_VERSION}`, ...flagsFor(driver, target)].join(' ');
}

/** Compiles one function of a program. It is the module's only one, and keeps its name. */
export function compileStableHlo(source: string | Uint8Array, request: Request): Promise<Compiled> {
  return compile(source, request, (lines) =>
    withEntryPoint(lines, request.entryPoint, request.constants),
  );
}

/**
 * Compiles StableHLO text or bytecode to the bytes of a `.vmfb` file, with all its public
 * functions. It needs `@tensorport/iree-compiler`, and neither a client nor the target's hardware.
 * @public
 */
export async function compileModule(
  source: string | Uint8Array,
  options: CompileModuleOptions = {},
): Promise<Uint8Array> {
  signalOf(options);
  checkOptionNames(options, OPTION_NAMES, 'compileModule');
  if (typeof source !== 'string' && !isBytes(source)) {
    throw invalidArgument('source', 'StableHLO text or bytecode', source);
  }
  const { driver = 'local-task' } = options;
  // The compiler reads them twice, in later turns.
  const input = typeof source === 'string' ? source : bytesOf(source).slice();
  return (await compile(input, { ...options, driver }, (lines) => lines)).vmfb;
}

async function compile(
  source: string | Uint8Array,
  request: Omit<Request, 'entryPoint' | 'constants'>,
  adapt: (lines: string[]) => string[],
): Promise<Compiled> {
  checkSettings(request);
  const { driver, target, signal } = request;
  // It refuses recursion, with which IREE may never finish.
  await paced(readStableHlo(source), signal);
  const { compiler, linker } = findTools();
  const flags = [
    ...flagsFor(driver, target),
    ...linkerFlags(linker),
    KEEP_CHECKS,
    ...(request.flags ?? []),
  ];
  const { lines, features } = await readProgram({ compiler, flags, input: source, signal });
  const rewritten = withGuards(withExactFunctions(withSizeChecks(lines), driver));
  const input = withMarker(adapt(rewritten), features).join('\n');
  const buildFlags = [...STATISTICS_FLAGS, ...flagsForProgram(flags, input)];
  const invocation = { compiler, flags: buildFlags, input, signal };
  const { output: vmfb, dumps } = await build(invocation).catch((error: unknown) => {
    throw blameNarrowTypes(input, error);
  });
  if (vmfb.length === 0) {
    throw invalidArgument(
      'flags',
      "ones that leave the module on the compiler's output",
      request.flags,
    );
  }
  return { vmfb, features, writesInputs: mayWriteInputs(lines), runBytes: runBytesIn(dumps) };
}

/** Builds the most portable module that it can: a failure may call for one that asks for more. */
async function build(invocation: Invocation & { input: string }): Promise<Products> {
  try {
    return await runCompiler(invocation);
  } catch (error) {
    const flags = fallbackFlags(invocation.flags, invocation.input, messageOf(error));
    if (!flags) throw error;
    return runCompiler({ ...invocation, flags });
  }
}

/** The program is valid by now, and IREE handles elements narrower than a byte only in some places. */
function blameNarrowTypes(program: string, cause: unknown): unknown {
  const type = /[<x](u?i[24]|f4E2M1FN)>/.exec(program)?.[1];
  const isRejected = cause instanceof TensorportError && cause.code === 'COMPILE_FAILED';
  if (!type || !isRejected) return cause;
  const detail = `IREE cannot compile this program, which has tensors of ${type}.`;
  return new TensorportError('UNSUPPORTED', detail, { fix: 'Use 8 bits or more.', cause });
}

/** Adds what a loader must know to the module's attributes, which follow its body. */
function withMarker(lines: readonly string[], features: readonly string[]): string[] {
  const marker = `iree.reflection = {tensorport = "${featureMarker(features)}${CHECKS_SIZES}"}`;
  return lines.map((line) =>
    line.replace(
      /^\}\) (?:\{(.*)\} )?: \(\) -> \(\)$/,
      (_, others) => `}) {${others ? `${others}, ` : ''}${marker}} : () -> ()`,
    ),
  );
}
