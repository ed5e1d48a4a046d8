import { type Client, createClient } from '@tensorport/core';
import { expect, onTestFinished, vi } from 'vitest';
import cpu, { type CpuClient, type CpuClientOptions, type CpuStatistics } from '../src/index.js';

/** A client that ends with the test. Ending waits for its work, so work that never stops fails it. */
export async function connect(options?: CpuClientOptions): Promise<CpuClient> {
  const client = await createClient(cpu, options);
  onTestFinished(() => client.dispose(), 60_000);
  return client;
}

export function statisticsOf(client: Client): CpuStatistics {
  return client.devices[0]?.memoryStats().runtime as CpuStatistics;
}

/** Resolves once the client's statistics have these values. */
export async function reach(client: Client, values: Partial<CpuStatistics>): Promise<void> {
  const check = (): void => expect(statisticsOf(client)).toMatchObject(values);
  await vi.waitFor(check, { timeout: 50_000, interval: 2 });
}

export function failure(code: string, message: RegExp): unknown {
  return expect.objectContaining({ code, message: expect.stringMatching(message) });
}
