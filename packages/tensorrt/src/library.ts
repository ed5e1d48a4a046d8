import { basename } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { invalidArgument, messageOf, throwIfShortage } from '@tensorport/core/backend';
import { findLibrary } from '@tensorport/cuda/backend';
import { type Addon, type LibraryHandle, openAddon } from './addon.js';
import type { Flavour, LibraryOptions } from './api.js';

/** A loaded TensorRT whose version matches its addon. It is never unloaded. */
export interface Library {
  readonly addon: Addon;
  readonly handle: LibraryHandle;
  readonly flavour: Flavour;
  /** Such as `1.7.1.116`. */
  readonly version: string;
  /** A bare name if the system's loader found it. */
  readonly path: string;
  /** False for the lean runtime, which only runs plans. */
  readonly canBuild: boolean;
}

const FLAVOURS: readonly Flavour[] = ['rtx', 'enterprise'];

/** Best first. */
const PRODUCTS = [
  { flavour: 'rtx', name: 'libtensorrt_rtx.so.1', wheelFolder: 'tensorrt_rtx_libs' },
  { flavour: 'enterprise', name: 'libnvinfer.so.11', wheelFolder: 'tensorrt_libs' },
  { flavour: 'enterprise', name: 'libnvinfer_lean.so.11', wheelFolder: 'tensorrt_lean_libs' },
] as const;

const INSTALLS: Record<Flavour, string> = {
  rtx: '`pip install "tensorrt-rtx-cu13-libs==1.7.*"`',
  enterprise: '`pip install "tensorrt-cu13-libs==11.4.*"`',
};

const opened = new Map<string, Promise<Library>>();

/** The library that the option or TENSORPORT_TENSORRT names, or else the best that is found. */
export async function openLibrary({ library, flavour }: LibraryOptions = {}): Promise<Library> {
  if (library !== undefined && (typeof library !== 'string' || library.includes('\0'))) {
    throw invalidArgument('library', 'a path', library);
  }
  if (flavour !== undefined && !FLAVOURS.includes(flavour)) {
    throw invalidArgument('flavour', "'rtx' or 'enterprise'", flavour);
  }
  const chosen = library || process.env.TENSORPORT_TENSORRT || undefined;
  const key = JSON.stringify([chosen, flavour]);
  const opening = opened.get(key) ?? open(chosen, flavour ? [flavour] : FLAVOURS);
  opened.set(key, opening);
  opening.catch(() => opened.delete(key));
  return opening;
}

async function open(chosen: string | undefined, flavours: readonly Flavour[]): Promise<Library> {
  const { candidates, tried } = await search(chosen, flavours);
  const failures: string[] = [];
  for (const { path, flavour } of candidates) {
    const addon = openAddon(flavour);
    try {
      return { addon, flavour, path, ...(await addon.openLibrary(path)) };
    } catch (error) {
      throwIfShortage('TensorRT cannot be loaded', error);
      const reason = messageOf(error);
      const isAbsent = reason.startsWith(`${path}: cannot open shared object file`);
      if (!isAbsent) failures.push(reason.startsWith(path) ? reason : `${path}: ${reason}`);
    }
  }
  const places = `Tried ${tried.join(', ')}.`;
  const installs = flavours.map((flavour) => INSTALLS[flavour]).join(' or ');
  throw new TensorportError(
    'RUNTIME_NOT_FOUND',
    failures.length > 0
      ? `TensorRT does not load. ${[...new Set(failures)].join('. ')}. ${places}`
      : `TensorRT is not found. ${places}`,
    { fix: `Run ${installs}, or set TENSORPORT_TENSORRT to the library.` },
  );
}

interface Candidate {
  readonly path: string;
  readonly flavour: Flavour;
}

async function search(
  chosen: string | undefined,
  flavours: readonly Flavour[],
): Promise<{ candidates: Candidate[]; tried: string[] }> {
  const candidates: Candidate[] = [];
  const places = new Set<string>();
  for (const { flavour, name, wheelFolder } of PRODUCTS) {
    if (!flavours.includes(flavour)) continue;
    const found = await findLibrary({ chosen, names: [name], wheelFolders: [wheelFolder] });
    for (const place of found.tried) places.add(place);
    const path = found.path ?? (chosen ? undefined : name);
    if (path && (flavours.length === 1 || mayBe(flavour, path))) candidates.push({ path, flavour });
  }
  return { candidates, tried: [...places, ...(chosen ? [] : ["the system's libraries"])] };
}

/** A file with neither flavour's name is tried as both, and its version decides. */
function mayBe(flavour: Flavour, path: string): boolean {
  return !basename(path).startsWith(flavour === 'rtx' ? 'libnvinfer' : 'libtensorrt_rtx');
}
