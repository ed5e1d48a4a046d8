import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { loadAddon, messageOf, throwIfShortage } from '@tensorport/core/backend';
import { findLibrary, firstFile, libraryFolders } from '../library.js';

const NAMES = ['libnvrtc.so.13', 'libnvrtc.so.12'];
const WHEEL_FOLDERS = ['nvidia/cu13/lib', 'nvidia/cuda_nvrtc/lib'];
const HEADER_FOLDERS = ['nvidia/cu13/lib', 'nvidia/cuda_runtime/lib'];

interface Library {
  readonly handle: number;
  readonly version: string;
  /** Such as 90, for `sm_90`, from the oldest to the newest. */
  readonly architectures: readonly number[];
}

interface Outcome {
  readonly succeeded: boolean;
  readonly refusedFlags: boolean;
  readonly log: string;
  readonly ptx: string;
  /** Empty for a virtual architecture. */
  readonly cubin: Uint8Array;
}

/** The whole surface of nvrtc.node. */
interface Addon {
  load(path: string, dependencies: readonly string[]): Promise<Library>;
  compile(handle: number, source: string, name: string, flags: readonly string[]): Promise<Outcome>;
}

export interface Nvrtc extends Omit<Library, 'handle'> {
  /** The folder that has `cuda_fp16.h`, if there is one. */
  readonly includes: string | undefined;
  compile(source: string, name: string, flags: readonly string[]): Promise<Outcome>;
}

let addon: Addon | undefined;
const opened = new Map<string | undefined, Promise<Nvrtc>>();

/** The NVRTC that `place` or TENSORPORT_NVRTC names, or else the first that is found. */
export function openNvrtc(place?: string): Promise<Nvrtc> {
  const chosen = place || process.env.TENSORPORT_NVRTC || undefined;
  const nvrtc = opened.get(chosen) ?? open(chosen);
  opened.set(chosen, nvrtc);
  nvrtc.catch(() => opened.delete(chosen));
  return nvrtc;
}

async function open(chosen: string | undefined): Promise<Nvrtc> {
  addon ??= loadAddon<Addon>(new URL('../..', import.meta.url), 'nvrtc');
  const native = addon;
  const { path, tried } = await findLibrary({ chosen, names: NAMES, wheelFolders: WHEEL_FOLDERS });
  const failures: string[] = [];
  for (const candidate of path ? [path] : chosen ? [] : NAMES) {
    try {
      const { handle, ...facts } = await native.load(candidate, path ? await builtinsOf(path) : []);
      const compile: Nvrtc['compile'] = (...request) => native.compile(handle, ...request);
      return { ...facts, includes: await findIncludes(path), compile };
    } catch (error) {
      throwIfShortage('NVRTC cannot be loaded', error);
      failures.push(messageOf(error));
    }
  }
  const places = path ?? [...tried, ...(chosen ? [] : ["the system's libraries"])].join(', ');
  throw new TensorportError(
    'RUNTIME_NOT_FOUND',
    `NVRTC does not load. Tried ${places}: ${failures[0] ?? 'no such file'}.`,
    { fix: 'Run `pip install nvidia-cuda-nvrtc`, or set TENSORPORT_NVRTC to the library.' },
  );
}

async function builtinsOf(path: string): Promise<string[]> {
  const major = /\.so\.(\d+)/.exec(path)?.[1] ?? '';
  const names = await readdir(dirname(path));
  const name = names.find((one) => one.startsWith(`libnvrtc-builtins.so.${major}`));
  return name ? [join(dirname(path), name)] : [];
}

async function findIncludes(path: string | undefined): Promise<string | undefined> {
  const folders = [
    ...(path ? [dirname(path)] : []),
    ...(await libraryFolders(HEADER_FOLDERS)),
    '/usr/lib',
  ];
  const header = await firstFile(folders.map((folder) => join(folder, '../include/cuda_fp16.h')));
  return header && dirname(header);
}
