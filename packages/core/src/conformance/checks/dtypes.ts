import { expect } from 'vitest';
import type { Client } from '../../api.js';
import { viewOf } from '../../client/tensor.js';
import { DTYPES, type DType } from '../../dtypes.js';
import { bytesOf } from '../../host/arrays.js';
import { toFloat32 } from '../../host/decode.js';
import type { HostTensor } from '../../host/host-tensor.js';
import { expectBytes } from '../expectations.js';
import { pick, range, sample } from '../samples.js';
import type { Checks, Subject } from '../subject.js';

/** Odd sizes, so that narrow types end in the middle of a byte. */
const SHAPE = [3, 5, 7];

/** A group for each dtype, so that a backend skips one by its name. */
export const dtypeChecks: Readonly<Record<string, Checks>> = Object.fromEntries(
  (Object.keys(DTYPES) as DType[]).map((dtype) => [dtype, checksOf(dtype)]),
);

function checksOf(dtype: DType): Checks {
  return {
    async roundTrip(subject, client) {
      expect(client.dtypes, `skip ${dtype} if the backend lacks it`).toContain(dtype);
      const other = await subject.connect();
      for (const shape of [SHAPE, [], [2, 0, 3], [10_001]]) {
        await roundTrip(client, sample(dtype, shape));
        await move(client, other, sample(dtype, shape));
      }
      await readParts(client, sample(dtype, SHAPE));
      await readView(client, sample(dtype, SHAPE));
    },

    throughProgram: (subject, client) => runIdentity(subject, client, sample(dtype, SHAPE)),
  };
}

async function roundTrip(client: Client, host: HostTensor): Promise<void> {
  const { dtype, shape, data } = host;
  for (const copy of ['always', 'if-needed'] as const) {
    using tensor = await client.tensor(host, { copy });
    expect([tensor.dtype, tensor.shape]).toEqual([dtype, shape]);
    expect(await tensor.read()).toBeInstanceOf(DTYPES[dtype].array);
    expectBytes(await tensor.read(), data);
    expectBytes(tensor.readSync(), data);
    using buffer = await tensor.toBuffer();
    expect(buffer.byteLength).toBe(data.byteLength);
    expectBytes(await buffer.read(), data);
  }
  // At 64 a driver can share the memory, and at 3 it probably cannot.
  for (const byteOffset of [0, 3, 64]) {
    using buffer = await client.buffer(Buffer.concat([Buffer.alloc(byteOffset, 1), bytesOf(data)]));
    using tensor = await buffer.toTensor(dtype, shape, { byteOffset });
    buffer.dispose();
    expectBytes(await tensor.read(), data);
  }
}

async function move(client: Client, other: Client, host: HostTensor): Promise<void> {
  for (const device of [...client.devices.slice(0, 2), ...other.devices.slice(-1)]) {
    using source = await client.tensor(host);
    using moved = await source.to(device);
    source.dispose();
    expect(moved.device).toBe(device);
    expect([moved.dtype, moved.shape]).toEqual([host.dtype, host.shape]);
    expectBytes(await moved.read(), host.data);
  }
}

async function readParts(client: Client, host: HostTensor): Promise<void> {
  using tensor = await client.tensor(host);
  for (const part of [
    { offset: 0, length: 1 },
    { offset: 3, length: 9 },
    { offset: 104, length: 1 },
    { offset: 105, length: 0 },
  ]) {
    const expected = pick(host, range(part.offset, part.length));
    expectBytes(await tensor.read(part), expected);
    expectBytes(tensor.readSync(part), expected);
    const into = sample(host.dtype, [part.length]).data;
    bytesOf(into).fill(0xff);
    expect(await tensor.read({ ...part, into })).toBe(into);
    expectBytes(into, expected);
  }
  expectBytes(await tensor.read({ offset: 98 }), pick(host, range(98, 7)));
}

async function readView(client: Client, host: HostTensor): Promise<void> {
  using tensor = await client.tensor(host);
  using view = viewOf(tensor, [2, 3, 5]);
  const kept = range(0, 2).flatMap((i) => range(0, 3).flatMap((j) => range(i * 35 + j * 7, 5)));
  expectBytes(await view.read(), pick(host, kept));
  expectBytes(view.readSync({ offset: 4, length: 13 }), pick(host, kept.slice(4, 17)));
  expectBytes(await view.read({ offset: 4, length: 13 }), pick(host, kept.slice(4, 17)));
  using buffer = await view.toBuffer();
  expectBytes(await buffer.read(), pick(host, kept));
}

async function runIdentity(subject: Subject, client: Client, host: HostTensor): Promise<void> {
  using executable = await client.compile(subject.programs.identity(host.dtype, SHAPE));
  expect(executable.inputs).toMatchObject([{ dtype: host.dtype, shape: SHAPE }]);
  using outputs = await executable.run([host]);
  expect(outputs).toMatchObject([{ dtype: host.dtype, shape: SHAPE }]);
  // Values and not bits, because a program may change which NaN it is.
  const result = { ...host, data: await outputs[0]?.read() } as HostTensor;
  if (['float', 'complex'].includes(DTYPES[host.dtype].kind)) {
    expect([...toFloat32(result)]).toEqual([...toFloat32(host)]);
  } else {
    expectBytes(result.data, host.data);
  }
}
