import { type BackendStatus, createClient, listBackends } from '@tensorport/core';
import { DriverClient, MODEL_BACKENDS } from '@tensorport/core/backend';
import type { Context, Report } from '../command.js';
import { type Failure, failureOf, NO_MODEL_BACKEND } from '../failure.js';
import { formatBytes, oneLine, table } from '../terminal/text.js';

interface Diagnosis extends BackendStatus {
  readonly runtime?: string;
  readonly platform?: string;
  readonly formats?: readonly string[];
  readonly devices?: readonly { id: number; kind: string; bytesLimit?: number }[];
}

/** Fails if one of `names` is unusable. With no names, it fails if no backend can run a model. */
export async function doctor(
  names: readonly string[],
  { signal, progress }: Context,
): Promise<Report> {
  progress.show('Starting each backend');
  const statuses =
    names.length > 0
      ? names.map((name) => ({ name, usable: true }))
      : await listBackends({ signal });
  const backends: Diagnosis[] = [];
  for (const status of statuses)
    backends.push(status.usable ? await examine(status.name, signal) : status);
  const { version: node, platform, arch } = process;
  return {
    json: { node, platform, arch, backends },
    lines: [`Node ${node} on ${platform} ${arch}`, ...backends.flatMap(describe)],
    failure: names.length > 0 ? firstUnusable(backends) : lackOfModelBackend(backends),
  };
}

async function examine(name: string, signal: AbortSignal): Promise<Diagnosis> {
  try {
    await using client = await createClient(name, { signal });
    const { platform, formats } = client;
    const runtime = client instanceof DriverClient ? client.fingerprint?.runtime : undefined;
    const devices = client.devices.map((device) => {
      return { id: device.id, kind: device.kind, bytesLimit: device.memoryStats().bytesLimit };
    });
    return { name, usable: true, runtime, platform, formats, devices };
  } catch (error) {
    return { name, usable: false, ...failureOf(error) };
  }
}

function describe({
  name,
  usable,
  code,
  runtime,
  formats = [],
  devices = [],
  reason = '',
  fix = '',
}: Diagnosis): string[] {
  const rows = [
    ['runtime', runtime ?? ''],
    ['programs', formats.join(', ')],
    ...devices.map(({ id, kind, bytesLimit }) => [
      `device ${id}`,
      bytesLimit ? `${kind}, ${formatBytes(bytesLimit)}` : kind,
    ]),
    ['reason', oneLine(reason)],
    ['fix', fix],
  ];
  return [
    '',
    `${name}: ${usable ? 'usable' : `not usable (${code})`}`,
    ...table(rows.filter(([, text]) => text)),
  ];
}

function firstUnusable(backends: readonly Diagnosis[]): Failure | undefined {
  const found = backends.find(({ usable }) => !usable);
  return found && { code: found.code ?? 'INTERNAL', reason: `${found.name} is not usable.` };
}

function lackOfModelBackend(backends: readonly Diagnosis[]): Failure | undefined {
  if (backends.some(({ name, usable }) => usable && MODEL_BACKENDS.includes(name)))
    return undefined;
  return NO_MODEL_BACKEND;
}
