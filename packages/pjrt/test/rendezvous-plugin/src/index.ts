import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fetchSdk, sdks } from '@tensorport/tooling';

/** Compiles plugin.cc, which says what the plugin does, into a temporary folder. */
export async function buildRendezvousPlugin(): Promise<{ path: string; remove(): void }> {
  const real = createRequire(import.meta.url).resolve('@tensorport/xla-cpu/plugin');
  const sdk = await fetchSdk(sdks['xla-cpu']);
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-rendezvous-'));
  const path = join(folder, 'rendezvous.so');
  execFileSync(process.env.CXX ?? 'c++', [
    ...['-std=c++20', '-shared', '-fPIC', '-pthread', '-o', path],
    ...['-isystem', join(sdk, 'include'), `-DREAL_PLUGIN=${JSON.stringify(real)}`],
    join(import.meta.dirname, '../plugin.cc'),
    '-ldl',
  ]);
  return { path, remove: () => rmSync(folder, { recursive: true }) };
}
