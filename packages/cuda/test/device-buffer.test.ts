import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { DType } from '@tensorport/core';
import { arrayOver, byteLengthOf, bytesOf, DTYPES } from '@tensorport/core/backend';
import fc from 'fast-check';
import { expect } from 'vitest';
import type { DeviceBuffer, Scope } from '../src/index.js';
import { failure, int32, test } from './programs.js';
import { scratchFolder } from './scratch.js';

test.for(Object.keys(DTYPES) as DType[])(
  '10,000 random %s elements survive the round trip',
  async (dtype, { client }) => {
    const random = new Uint8Array(randomBytes(byteLengthOf(dtype, 10_000)));
    const bytes = dtype === 'bool' ? random.map((byte) => byte & 1) : random;
    await client.scope(async (scope) => {
      const buffer = scope.from(dtype, arrayOver(dtype, bytes));
      expect(buffer.length).toBe(10_000);
      for (const back of [await buffer.read(), buffer.readSync(), await buffer.toTensor().read()]) {
        expect(Buffer.compare(bytesOf(back), bytes)).toBe(0);
      }
    });
  },
);

interface Pair {
  readonly buffer: DeviceBuffer<'int32'>;
  readonly model: number[];
  readonly capacity: number;
}

const operations = fc.array(
  fc.record({
    kind: fc.constantFrom('append', 'appendSlice', 'split', 'truncate', 'throughBuffer', 'read'),
    first: fc.nat(),
    second: fc.nat(),
    a: fc.nat(12),
    b: fc.nat(12),
    values: fc.array(fc.integer(), { maxLength: 8 }),
  }),
  { maxLength: 40, size: 'max' },
);
type Operation = (typeof operations extends fc.Arbitrary<infer T> ? T : never)[number];

function apply(scope: Scope, pairs: Pair[], operation: Operation, reads: Promise<void>[]): void {
  const { kind, first, second, a, b, values } = operation;
  const { buffer, model, capacity } = pairs[first % pairs.length] as Pair;
  const other = pairs[second % pairs.length] as Pair;
  const attempt = (isValid: boolean, change: () => void): void =>
    isValid ? change() : expect(change).toThrow(failure('INVALID_ARGUMENT'));
  if (kind === 'append') {
    attempt(model.length + values.length <= capacity, () => {
      buffer.extend(Int32Array.from(values));
      model.push(...values);
    });
  } else if (kind === 'appendSlice') {
    attempt(a <= b && b <= other.model.length && model.length + b - a <= capacity, () => {
      buffer.extend(other.buffer, a, b);
      model.push(...other.model.slice(a, b));
    });
  } else if (kind === 'split') {
    attempt(a <= model.length, () => {
      const tail = buffer.splitOff(a);
      pairs.push({ buffer: tail, capacity: model.length - a, model: model.splice(a) });
    });
  } else if (kind === 'truncate') {
    buffer.setLength(Math.min(a, model.length));
    model.splice(a);
  } else if (kind === 'throughBuffer') {
    const copy = scope.from('int32', buffer.toBuffer());
    pairs[first % pairs.length] = { buffer: copy, model, capacity: model.length };
  } else {
    const expected = [...model];
    reads.push(buffer.read().then((actual) => expect([...actual]).toEqual(expected)));
  }
}

test('it behaves as a plain array under random operations', async ({ client }) => {
  const property = fc.asyncProperty(operations, (list) =>
    client.scope(async (scope) => {
      const pairs: Pair[] = [24, 10].map((capacity) => {
        return { buffer: scope.allocate('int32', capacity), model: [], capacity };
      });
      const reads: Promise<void>[] = [];
      for (const operation of list) apply(scope, pairs, operation, reads);
      await Promise.all(reads);
      for (const { buffer, model, capacity } of pairs) {
        expect(buffer).toMatchObject({ length: model.length, capacity, isEmpty: !model.length });
        expect([...(await buffer.read())]).toEqual(model);
      }
    }),
  );
  await fc.assert(property, { seed: 20_240_607, numRuns: 40 });
});

test('a mistake gives both numbers and changes nothing', ({ client }) =>
  client.scope(async (scope) => {
    const buffer = scope.from('int32', Int32Array.of(1, 2, 3));
    expect(() => buffer.splitOff(4)).toThrow(/length, 3, but is 4/);
    expect(() => buffer.setLength(4)).toThrow(/capacity, 3, but is 4/);
    expect(() => buffer.toTensor([2, 2])).toThrow(/4 elements.*length is 3/);
    expect(() => buffer.extend(new Float32Array(0) as never)).toThrow(/an Int32Array/);
    expect(() => scope.allocate('int4', 3)).toThrow(/multiple of 2/);
    expect(buffer.splitOff(3).isEmpty).toBe(true);
    const into = new Int32Array(2);
    expect(await buffer.read({ into, offset: 1 })).toBe(into);
    expect([...into]).toEqual([2, 3]);
  }));

test('a kernel cannot reach a tensor through a device buffer', async ({ client, kernels }) => {
  const tensor = await client.tensor({ dtype: 'int32', shape: [2], data: Int32Array.of(1, 2) });
  const bytes = await tensor.toBuffer();
  await client.scope(async (scope) => {
    const buffer = scope.from('int32', bytes);
    const fill = () =>
      scope.launch(kernels.kernel('fill'), { grid: 1, block: 2 }, [buffer, int32(2), int32(7)]);
    fill();
    expect([...(await buffer.toTensor().read())]).toEqual([7, 8]);
    expect(fill).toThrow(failure('DISPOSED', /consumed/));
  });
  expect([...(await tensor.read())]).toEqual([1, 2]);
});

test('pinned arrays are copied directly, and are ordinary ones once disposed', async ({
  client,
}) => {
  const pinned = await client.pinned('int32', 6);
  pinned.data.set([1, 2, 3]);
  await client.scope((scope) =>
    scope.from('int32', pinned.data.subarray(1, 3)).read({ into: pinned.data.subarray(4) }),
  );
  const host = { dtype: 'int32', shape: [6], data: pinned.data } as const;
  const tensor = await client.tensor(host, { copy: 'if-needed' });
  pinned.dispose();
  const late = await client.tensor(host, { copy: 'if-needed' });
  for (const values of [pinned.data, await tensor.read(), await late.read()]) {
    expect([...values]).toEqual([1, 2, 3, 0, 2, 3]);
  }
});

test('a pinned array is written whole, though its client ends meanwhile', async ({ client }) => {
  const { data } = await client.pinned('uint8', 4e6);
  const path = join(scratchFolder(), 'array');
  const writing = writeFile(path, data.fill(7));
  await client.dispose();
  await writing;
  expect(Buffer.alloc(4e6, 7).equals(await readFile(path))).toBe(true);
});

test('transfers reuse their pinned memory', async ({ double, client }) => {
  const data = new Int32Array(1000).fill(5);
  for (let round = 0; round < 20; round++) {
    expect(await client.scope((scope) => scope.from('int32', data).read())).toEqual(data);
  }
  expect(double.count('cuMemHostAlloc')).toBeLessThanOrEqual(2);
  expect(double.count('pageable')).toBe(0);
});
