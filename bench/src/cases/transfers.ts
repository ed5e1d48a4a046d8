import { createClient, type Device, hostTensor, type Tensor } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import type { Case, Measurement, Settings } from '../case.js';
import { BenchError } from '../errors.js';
import { alternate } from '../rounds.js';
import { timeCalls } from '../timing.js';

const MEGABYTES = 256;
const LENGTH = (MEGABYTES * 1e6) / Float32Array.BYTES_PER_ELEMENT;

/** A way to move the data, which gives where it ended up. */
type Transfer = () => Promise<Tensor<'float32'> | Float32Array>;

/** A plain copy of as many bytes. */
interface Baseline {
  readonly name: string;
  copy(): void;
}

/** How close moving a large tensor comes to `memcpy`. */
export const transfers: Case = {
  name: 'transfers',
  description: `${MEGABYTES} MB to a device, back, and to another, against memcpy`,
  async *measure(settings) {
    await using client = await createClient(pjrt, { cpuDevices: 2 });
    const data = new Float32Array(LENGTH).map((_, index) => index);
    const host = hostTensor('float32', [LENGTH], data);
    using tensor = await client.tensor(host);
    const into = new Float32Array(LENGTH);

    const fresh = { name: 'a copy to new memory', copy: () => new Float32Array(LENGTH).set(data) };
    const warm = { name: 'a copy to warm memory', copy: () => into.set(data) };
    // The goal is against the first baseline, which allocates if the transfer must.
    const ways: [string, Transfer, Baseline[]][] = [
      ['client.tensor', () => client.tensor(host), [fresh, warm]],
      ['read()', () => tensor.read(), [fresh, warm]],
      ['read({ into })', () => tensor.read({ into }), [warm]],
      ['to(device)', () => tensor.to(client.devices[1] as Device), [fresh, warm]],
    ];
    for (const [call, transfer, baselines] of ways) {
      const name = `${MEGABYTES} MB, ${call}`;
      into.fill(0);
      await checkArrival(name, transfer, data);
      for (const baseline of baselines) {
        const times = await compareCopies(name, transfer, baseline, settings);
        yield baseline === baselines[0] ? { ...times, goal: { of: 'ratio', atMost: 1.25 } } : times;
      }
    }
  },
};

async function compareCopies(
  name: string,
  transfer: Transfer,
  baseline: Baseline,
  { rounds }: Settings,
): Promise<Measurement> {
  const times = await alternate(rounds, {
    ours: () => timeCalls(() => complete(transfer)),
    peer: () => timeCalls(baseline.copy),
  });
  return { name, unit: 'ms', summary: 'median', ...times, peerName: baseline.name };
}

/** A device may still be copying when it hands over a tensor, and a read waits for that. */
async function complete(transfer: Transfer): Promise<void> {
  const result = await transfer();
  if (result instanceof Float32Array) return;
  using tensor = result;
  await tensor.read({ offset: LENGTH - 1, length: 1 });
}

async function checkArrival(name: string, transfer: Transfer, sent: Float32Array): Promise<void> {
  const result = await transfer();
  const arrived =
    result instanceof Float32Array ? result : await result.read().finally(() => result.dispose());
  if (arrived.length !== sent.length || arrived.some((value, index) => value !== sent[index])) {
    throw new BenchError(`${name}: the values that arrived are not those that were sent.`);
  }
}
