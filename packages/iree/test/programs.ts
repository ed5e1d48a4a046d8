import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, hostTensor, type Tensor } from '@tensorport/core';
import { expect, onTestFinished } from 'vitest';
import iree, { type IreeClientOptions, type IreeDriver, listDrivers } from '../src/index.js';

export async function connect(options?: IreeClientOptions) {
  const client = await createClient(iree, options);
  onTestFinished(() => client.dispose());
  return client;
}

/** Listing starts every driver, so a file does it once. */
let statuses: ReturnType<typeof listDrivers> | undefined;

export async function whyNoDevice(driver: IreeDriver): Promise<string | undefined> {
  statuses ??= listDrivers();
  const { reason } = (await statuses).find((status) => status.driver === driver) ?? {};
  return reason && `${driver} has no device: ${reason}`;
}

/** A module for any CPU of this architecture, as IREE's own command line writes it. */
export function compileRaw(input: string, ...flags: string[]): Buffer {
  const compiler = createRequire(import.meta.url).resolve('@tensorport/iree-compiler/iree-compile');
  const target = [
    '--iree-hal-target-device=local',
    '--iree-hal-local-target-device-backends=llvm-cpu',
    '--iree-llvmcpu-target-cpu=generic',
  ];
  return execFileSync(compiler, ['-', ...target, ...flags], { input });
}

export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-iree-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export const floats = (...values: number[]) => hostTensor('float32', [values.length], values);

export const valuesOf = (tensors: readonly Tensor[]) =>
  tensors.map((tensor) => [...tensor.readSync()]);

export const failure = (code: string, text: RegExp) =>
  expect.objectContaining({ code, message: expect.stringMatching(text) });
