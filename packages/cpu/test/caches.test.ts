import { createClient, hostTensor } from '@tensorport/core';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import cpu from '../src/index.js';
import { Writer } from './writer.js';

const [PAST, ADDED, TOTAL] = [{ at: 0 }, { at: 1 }, { at: 2 }];

async function connect() {
  const client = await createClient(cpu, { threads: 2 });
  onTestFinished(() => client.dispose());
  return { client, bytesInUse: () => client.devices[0].memoryStats().bytesInUse };
}

const productOf = (sizes) => sizes.reduce((a, b) => a * b, 1);

/** Tensors like `shape`, whose rows along `axis` are known by a list of numbers. */
function rowsAlong(shape, axis) {
  const [bands, inner] = [productOf(shape.slice(0, axis)), productOf(shape.slice(axis + 1))];
  return (rows) => {
    const data = new Int32Array(bands * rows.length * inner);
    for (let at = 0; at < data.length; at++) {
      const row = Math.floor(at / inner);
      const band = Math.floor(row / rows.length);
      data[at] = 10_000 * rows[row % rows.length] + band * inner + (at % inner);
    }
    return { dtype: 'int32', shape: shape.with(axis, rows.length), data };
  };
}

/** Gives the rows and then the new ones, their negation, and the first again. It refuses a negative row. */
async function appender(client, shape, axis) {
  const writer = new Writer(3);
  const [past, added] = [PAST, ADDED].map((size) =>
    writer.parameter('int32', shape.with(axis, size)),
  );
  const present = writer.step({ kind: 'concat', axis }, [past, added], {
    shape: shape.with(axis, TOTAL),
  });
  const problem = 'a row is negative';
  const checked = writer.step({ kind: 'check', low: 0, high: 2 ** 31, problem }, [present, added]);
  const outputs = [present, writer.apply('negate', checked), present];
  const executable = await client.compile(writer.program(...outputs));
  const tensorOf = rowsAlong(shape, axis);
  const run = (tensor, rows, options?) => {
    const length = tensor.shape[axis];
    const sizes = hostTensor('int64', [3], [length, rows.length, length + rows.length]);
    return executable.run([sizes, tensor, tensorOf(rows)], options);
  };
  const append = async (tensor, rows, options?) => {
    using results = await run(tensor, rows, options);
    return results[0].clone();
  };
  return { run, append, tensorOf };
}

const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const isSame = (a, b) => bytesOf(a).equals(bytesOf(b));

const SHAPE = [2, 3, 0, 16];
const ROW_BYTES = 2 * 3 * 16 * 4;

/** A cache of 102 rows, with room for more. */
async function startCache(client) {
  const { append, ...rest } = await appender(client, SHAPE, 2);
  using first = await append(rest.tensorOf(upTo(100)), [100]);
  return { append, ...rest, cache: await append(first, [101]) };
}

test('host data that is appended to gives a tensor with no spare room', async () => {
  const { client, bytesInUse } = await connect();
  const { append, tensorOf } = await appender(client, SHAPE, 2);
  using _ = await append(tensorOf(upTo(100)), [100]);
  expect(bytesInUse()).toBe(101 * ROW_BYTES);
});

test.for([0, 1, 2])(
  'a thousand tensors that extend each other on axis %i share memory',
  async (axis) => {
    const { client, bytesInUse } = await connect();
    const { append, tensorOf } = await appender(client, [4, 4, 4], axis);
    const all = [await append(tensorOf(upTo(99)), [99])];
    const lengths = new Set();
    for (let row = 100; row < 1100; row++) {
      all.push(await append(all.at(-1), [row]));
      lengths.add(bytesInUse());
    }
    expect(bytesInUse()).toBeLessThan(1.25 * 1100 * 64 + 100 * 64);
    expect(lengths.size).toBeLessThan(12);
    for (const at of [0, 1, 2, 500, 1000]) {
      expect(isSame(await all[at].read(), tensorOf(upTo(100 + at)).data)).toBe(true);
    }
    for (const tensor of all) tensor.dispose();
    expect(bytesInUse()).toBe(0);
  },
);

test('a second continuation copies, unless the first has been disposed or has failed', async () => {
  const { client, bytesInUse } = await connect();
  const { append, cache, tensorOf } = await startCache(client);
  const alone = bytesInUse();
  (await append(cache, [1])).dispose();
  await expect(append(cache, [-1])).rejects.toThrow('a row is negative');
  const first = await append(cache, [2]);
  expect(bytesInUse()).toBe(alone);
  const second = await append(cache, [3]);
  expect(bytesInUse()).toBeGreaterThan(alone + 102 * ROW_BYTES);
  expect(await first.read()).toEqual(tensorOf([...upTo(102), 2]).data);
  expect(await second.read()).toEqual(tensorOf([...upTo(102), 3]).data);
});

test('every way of reading a cache gives its own rows', async () => {
  const { client } = await connect();
  const { append, tensorOf, cache: short } = await startCache(client);
  const cache = await append(short, upTo(600).slice(102));
  using _ = await append(cache, [7]);
  const { data } = tensorOf(upTo(600));
  const other = (await connect()).client;
  const reads = [
    await cache.read(),
    cache.readSync(),
    await cache.read({ into: new Int32Array(data.length) }),
    await (await cache.to(other.devices[0])).read(),
    await (await cache.toBuffer()).read(),
  ];
  expect(reads.map((read) => isSame(read, data))).toEqual(Array(5).fill(true));
  expect(await cache.read({ offset: 9590, length: 20 })).toEqual(data.slice(9590, 9610));
});

test('a cache serves as a constant, and as a donated input, while it grows', async () => {
  const { client } = await connect();
  const { append, cache, tensorOf } = await startCache(client);
  const writer = new Writer();
  const program = writer.program(writer.apply('negate', writer.parameter('int32', cache.shape)));
  const bound = await client.compile(program, { constants: [cache] });
  const longer = await append(cache, upTo(300).slice(102));
  const results = [await bound.run([])];
  bound.dispose();
  results.push(await (await client.compile(program)).run([cache], { donate: [cache] }));
  const negated = tensorOf(upTo(102)).data.map((x) => -x);
  for (const [result] of results) expect(await result.read()).toEqual(negated);
  expect(await longer.read()).toEqual(tensorOf(upTo(300)).data);
});

const ACTION = fc.record({
  from: fc.oneof(fc.constant(0), fc.nat(4)),
  count: fc.oneof(fc.constant(1), fc.nat(12)),
  fate: fc.constantFrom('keep', 'keep', 'donate', 'dispose', 'fail', 'abort'),
});

test.for([
  ['brief', [3, 0, 64]],
  ['on the pool', [4, 0, 2048]],
])('no tensor changes under continuations, failures and aborts at once: %s', async ([, shape]) => {
  const { client, bytesInUse } = await connect();
  const { append, run, tensorOf } = await appender(client, shape, 1);
  let nextRow = 0;
  const newRows = (count) => upTo(count).map(() => nextRow++);

  const act = async (live, { from, count, fate }) => {
    const past = live.at(-1 - (from % live.length));
    const rows = fate === 'fail' ? [-1] : newRows(count);
    const aborting = new AbortController();
    const isGiven = fate === 'donate' && live.length > 1;
    if (isGiven) live.splice(live.indexOf(past), 1);
    const running = run(past.tensor, rows, {
      donate: isGiven ? [past.tensor] : [],
      signal: aborting.signal,
    });
    if (fate === 'abort') setImmediate(() => aborting.abort());
    using results = await running.catch((error) => {
      if (fate !== 'fail' && fate !== 'abort') throw error;
    });
    if (!results) return;
    const all = [...past.rows, ...rows];
    const { data } = tensorOf(all);
    expect(
      isSame(
        results[1].readSync(),
        data.map((x) => -x),
      ),
    ).toBe(true);
    expect(isSame(results[2].readSync(), data)).toBe(true);
    if (fate !== 'dispose') live.push({ tensor: results[0].clone(), rows: all });
  };

  const rounds = fc.array(fc.array(ACTION, { minLength: 1, maxLength: 3 }), {
    minLength: 6,
    maxLength: 10,
  });
  const property = fc.asyncProperty(rounds, async (all) => {
    const rows = newRows(9);
    const live = [{ tensor: await append(tensorOf(rows.slice(0, 8)), rows.slice(8)), rows }];
    for (const round of all) await Promise.all(round.map((action) => act(live, action)));
    for (const { tensor, rows } of live) {
      expect(isSame(await tensor.read(), tensorOf(rows).data)).toBe(true);
      tensor.dispose();
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 12 });
  await expect.poll(bytesInUse).toBe(0);
});
