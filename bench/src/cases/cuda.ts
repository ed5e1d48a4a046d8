import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import '@tensorport/tooling/nvidia-libraries';
import { createClient } from '@tensorport/core';
import cuda, {
  type CudaClient,
  compileKernel,
  type DeviceBuffer,
  type Kernel,
} from '@tensorport/cuda';
import { useDouble } from '@tensorport/cuda-double';
import { fetchSdk, sdks, whyNoGpu } from '@tensorport/tooling';
import type { Case, Measurement, Settings } from '../case.js';
import { BenchError } from '../errors.js';
import { alternate } from '../rounds.js';
import { emptyFolder } from '../scratch.js';
import type { ChildPeer } from '../sides/child.js';
import { startNativePeer } from '../sides/native.js';
import { timeCalls } from '../timing.js';

const SOURCE = 'extern "C" __global__ void store(int* out, int value) { *out = value; }';
const MEGABYTES = 256;
const LENGTH = (MEGABYTES * 1e6) / Int32Array.BYTES_PER_ELEMENT;
const LAUNCHES = 1000;

type Peer = ChildPeer<'launch' | 'upload' | 'download', number>;

/** What we add to the driver's own cost. With no GPU, only a launch says anything. */
export const onCuda: Case = {
  name: 'cuda',
  description:
    'launches and pinned transfers against C, on a GPU or else on a double of its driver',
  async *measure(settings) {
    const hasGpu = (await whyNoGpu()) === undefined;
    if (!hasGpu) (await useDouble()).setDelay(0);
    await using client = await createClient(cuda, { devices: [0] });
    const compiled = await compileKernel(SOURCE);
    using module = await client.loadModule(compiled);
    await using folder = await emptyFolder();
    await writeFile(join(folder.path, 'store.ptx'), compiled.ptx);
    using peer: Peer = await startNativePeer('cuda_peer.cc', folder.path, {
      flags: ['-isystem', join(await fetchSdk(sdks['cuda-runtime']), 'nvidia/cu13/include')],
      args: [join(folder.path, 'store.ptx'), `${MEGABYTES * 1e6}`, `${LAUNCHES}`],
    });

    const place = hasGpu ? client.devices[0]?.name : 'the double';
    yield* compareLaunches(`A launch on ${place}`, client, module.kernel('store'), peer, settings);
    if (hasGpu) yield* compareTransfers(client, peer, settings);
  },
};

async function* compareLaunches(
  name: string,
  client: CudaClient,
  kernel: Kernel,
  c: Peer,
  { rounds }: Settings,
): AsyncIterable<Measurement> {
  const toMicroseconds = (batch: number): number => (batch * 1000) / LAUNCHES;
  const { ours, peer } = await client.scope(async (scope) => {
    const out = scope.from('int32', new Int32Array(1));
    const batch = (): Promise<void> => {
      for (let value = 0; value < LAUNCHES; value++) {
        scope.launch(kernel, { grid: 1, block: 1 }, [out, { dtype: 'int32', value }]);
      }
      return scope.synchronize();
    };
    const times = await alternate(rounds, {
      ours: async () => toMicroseconds(await timeCalls(batch)),
      peer: async () => toMicroseconds(await c.takeTurn('launch')),
    });
    await expectLast(out, LAUNCHES - 1);
    return times;
  });
  yield { name, unit: 'µs', summary: 'median', ours, peer, peerName: 'C' };
  const added = ours.map((time, round) => time - (peer[round] as number));
  const goal = { of: 'ours', atMost: 3 } as const;
  yield { name: `${name}, more than in C`, unit: 'µs', summary: 'median', ours: added, goal };
}

async function* compareTransfers(
  client: CudaClient,
  c: Peer,
  { rounds }: Settings,
): AsyncIterable<Measurement> {
  using pinned = await client.pinned('int32', LENGTH);
  pinned.data.fill(7);
  yield* await client.scope(async (scope) => {
    const buffer = scope.allocate('int32', LENGTH);
    const ways = {
      upload(): Promise<unknown> {
        buffer.setLength(0);
        buffer.extend(pinned.data);
        return scope.synchronize();
      },
      download: (): Promise<unknown> => buffer.read({ into: pinned.data }),
    };
    const rows: Measurement[] = [];
    for (const way of ['upload', 'download'] as const) {
      const turns = { ours: () => timeCalls(ways[way]), peer: () => c.takeTurn(way) };
      rows.push({
        name: `A pinned ${way} of ${MEGABYTES} MB`,
        unit: 'ms',
        summary: 'median',
        ...(await alternate(rounds, turns)),
        peerName: 'C',
        goal: { of: 'ratio', atMost: 1.11 },
      });
      await expectLast(buffer, 7);
    }
    return rows;
  });
}

async function expectLast(buffer: DeviceBuffer<'int32'>, expected: number): Promise<void> {
  const [actual] = await buffer.read({ offset: buffer.length - 1 });
  if (actual !== expected) throw new BenchError(`The device holds ${actual}, not ${expected}.`);
}
