import { channel } from 'node:diagnostics_channel';
import { type AbortOptions, TensorportError } from '@tensorport/core';
import {
  abortable,
  cachedBytes,
  checkOptionNames,
  invalidArgument,
  Queue,
  signalOf,
} from '@tensorport/core/backend';
import { type Nvrtc, openNvrtc } from './nvrtc.js';

/**
 * Options of compiling a kernel.
 * @public
 */
export interface CompileKernelOptions extends AbortOptions {
  /**
   * `sm_90` gives PTX and a cubin for that GPU, and `compute_90` only PTX. Default: PTX for the oldest
   * GPU that NVRTC knows, which the driver then compiles for any newer one.
   */
  readonly arch?: string;
  /** More of NVRTC's options, such as `--use_fast_math` or `-DWIDTH=4`. */
  readonly flags?: readonly string[];
  /** False bypasses the compile cache on disk. */
  readonly cache?: boolean;
  /** NVRTC's library, or its folder. Default: `TENSORPORT_NVRTC`, or else it is looked for. */
  readonly nvrtc?: string;
}

/**
 * What NVRTC made of a source.
 * @public
 */
export interface CompiledKernel {
  readonly ptx: string;
  readonly cubin?: Uint8Array;
  /** Any warnings. */
  readonly log: string;
}

const OPTION_NAMES = ['arch', 'flags', 'cache', 'nvrtc', 'signal'];

/** Part of the cache's key, so that another layout of an entry is a miss. */
const ENTRY_VERSION = 1;
const MAX_LOG_LENGTH = 8000;

/** The cache cannot see what is in the headers that these bring. */
const READS_FILES = /^(-I|--?include|--pre-include)/;

/** Any `#include` but one such as `<cuda_fp16.h>`, which can only be the toolkit's. */
const OWN_HEADER = /(#\s*include|__has_include\s*\()(?!\s*<\w+([./]\w+)*>)/;

const kernels = channel('tensorport:kernel');
const compiles = new Queue(1);

/**
 * Compiles CUDA C++ off the event loop, or takes the result from the disk cache. It needs no GPU and
 * no driver.
 * @public
 */
export async function compileKernel(
  source: string,
  options: CompileKernelOptions = {},
): Promise<CompiledKernel> {
  const signal = signalOf(options);
  const request = { ...options, signal };
  checkOptionNames(request, OPTION_NAMES, 'compileKernel');
  checkRequest(source, request);
  const { cached, ...compiled } = await abortable(compileCached(source, request), signal);
  kernels.publish({ source, flags: request.flags, ...compiled, cached });
  return compiled;
}

/** Whether a source may read files that can change while it stays the same. */
export function includesOwnHeaders(source: string): boolean {
  return OWN_HEADER.test(source);
}

function checkRequest(
  source: unknown,
  { flags = [], nvrtc = '', cache = true }: CompileKernelOptions,
): void {
  const isText = (value: unknown): boolean => typeof value === 'string' && !value.includes('\0');
  if (!isText(source)) throw invalidArgument('the source', 'a string with no NUL', source);
  if (!Array.isArray(flags) || !Array.from(flags).every(isText)) {
    throw invalidArgument('flags', 'an array of strings', flags);
  }
  if (!isText(nvrtc)) throw invalidArgument('nvrtc', 'a path', nvrtc);
  if (typeof cache !== 'boolean') throw invalidArgument('cache', 'a boolean', cache);
}

async function compileCached(
  source: string,
  options: CompileKernelOptions,
): Promise<CompiledKernel & { cached: boolean }> {
  const { signal, cache = true } = options;
  const given = [...(options.flags ?? [])];
  const nvrtc = await openNvrtc(options.nvrtc);
  const flags = [`--gpu-architecture=${architectureOf(options.arch, nvrtc)}`, ...given];
  const isCached =
    cache && !includesOwnHeaders(source) && !given.some((flag) => READS_FILES.test(flag));
  const facts = [ENTRY_VERSION, nvrtc.version, flags];
  const entry = isCached ? await cachedBytes('nvrtc', source, facts, signal) : undefined;
  // In the queue, so that the second of two equal requests finds what the first one stored.
  return compiles.run(signal, async () => {
    const stored = await entry?.read();
    if (stored) return { ...decode(stored), cached: true };
    const compiled = await compile(nvrtc, source, flags);
    await entry?.write(encode(compiled));
    return { ...compiled, cached: false };
  });
}

function architectureOf(arch: unknown, { architectures }: Nvrtc): string {
  if (arch === undefined) return `compute_${architectures[0]}`;
  const number = typeof arch === 'string' && /^(?:sm|compute)_(\d+)[af]?$/.exec(arch)?.[1];
  if (architectures.includes(Number(number))) return arch as string;
  throw invalidArgument('arch', `sm_ or compute_ and one of ${architectures.join(', ')}`, arch);
}

async function compile(nvrtc: Nvrtc, source: string, flags: string[]): Promise<CompiledKernel> {
  const includes = nvrtc.includes ? [`--include-path=${nvrtc.includes}`] : [];
  const text = source.replace(/^\ufeff/, '');
  const { ptx, cubin, log, ...outcome } = await nvrtc.compile(text, 'kernel.cu', [
    ...flags,
    ...includes,
  ]);
  if (outcome.succeeded) return cubin.length > 0 ? { ptx, cubin, log } : { ptx, log };
  const shown = log.length > MAX_LOG_LENGTH ? `${log.slice(0, MAX_LOG_LENGTH)}…` : log.trimEnd();
  if (outcome.refusedFlags) {
    throw new TensorportError('INVALID_ARGUMENT', `NVRTC refuses the flags: ${shown}`);
  }
  const lacksHeaders = !nvrtc.includes && /cannot open source file "cuda/.test(log);
  throw new TensorportError('COMPILE_FAILED', `the kernel does not compile:\n${shown}`, {
    fix: lacksHeaders ? "Run `pip install nvidia-cuda-runtime` for CUDA's headers." : undefined,
  });
}

function encode({ ptx, cubin, log }: CompiledKernel): Uint8Array {
  const text = cubin && Buffer.from(cubin).toString('base64');
  return Buffer.from(JSON.stringify({ ptx, cubin: text, log }));
}

function decode(stored: Uint8Array): CompiledKernel {
  const { cubin, ...texts } = JSON.parse(new TextDecoder().decode(stored));
  return cubin ? { ...texts, cubin: new Uint8Array(Buffer.from(cubin, 'base64')) } : texts;
}
