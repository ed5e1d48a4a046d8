import { createHash } from 'node:crypto';
import type { DType } from '@tensorport/core';
import { runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { beforeEach, expect } from 'vitest';
import type { MetadataValue, Weights } from '../../src/api.js';

/** What Python says is in a file. */
export interface Manifest {
  readonly path: string;
  /** Paths that must open the same weights. */
  readonly otherPaths?: readonly string[];
  readonly tensors: Readonly<
    Record<string, { dtype: DType | null; shape: number[]; sha256: string; type?: string }>
  >;
  readonly metadata?: Readonly<Record<string, MetadataValue>>;
}

const obstacle = await whyPythonCannotRun();

/** The first run installs Python's packages, and may download a model. */
export const FIRST_RUN_TIMEOUT = 600_000;

export function skipWithoutPython(): void {
  beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
}

/** Runs a script of this folder, and parses what it prints. */
export async function askPython<T>(script: string, path: string): Promise<T> {
  const json = await runPython('formats', new URL(script, import.meta.url), [path]);
  return JSON.parse(json, (_, value) => (value?.bigint ? BigInt(value.bigint) : value));
}

export function expectToMatch(weights: Weights, { tensors, metadata }: Manifest): void {
  expect(weights.names.toSorted()).toEqual(Object.keys(tensors).sort());
  for (const [name, { dtype, sha256, ...rest }] of Object.entries(tensors)) {
    expect(weights.info(name), name).toMatchObject({ name, dtype: dtype ?? undefined, ...rest });
    expect(hash(weights.bytes(name)), name).toBe(sha256);
    if (dtype === null) continue;
    const tensor = weights.get(name);
    expect([tensor.dtype, tensor.shape, hash(tensor.data)], name).toEqual([
      dtype,
      rest.shape,
      sha256,
    ]);
  }
  if (metadata) {
    expect(new Map(Object.entries(weights.metadata))).toEqual(new Map(Object.entries(metadata)));
  }
}

function hash(data: NodeJS.ArrayBufferView): string {
  return createHash('sha256').update(data).digest('hex');
}
