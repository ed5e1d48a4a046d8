import { type Client, hostTensor, type Program } from '@tensorport/core';
import { expect, test, vi } from 'vitest';
import { connect, failure, reach, statisticsOf } from './clients.js';
import { sizes } from './programs.js';
import { type Value, Writer } from './writer.js';

const MIB = 2 ** 20;
const LIMIT = 256 * MIB;

// As in a container, the system grants more than the process may fill.
vi.spyOn(process, 'constrainedMemory').mockReturnValue(LIMIT);

/** A program over a vector of bytes that it makes itself, of any length. */
function overBytes(build: (writer: Writer, x: Value) => Value): Program {
  const writer = new Writer(1);
  const x = writer.step({ kind: 'iota', axis: 0 }, [], { dtype: 'uint8', shape: [{ at: 0 }] });
  return writer.program(build(writer, x));
}

function lastOf(writer: Writer, x: Value): Value {
  return writer.step({ kind: 'slice', starts: [255], steps: [1] }, [x], { shape: [1] });
}

/** The bytes that a run states, which its refusal shows when the process has none to spare. */
async function bytesOf(client: Client, run: () => unknown): Promise<number> {
  const used = client.devices[0]?.memoryStats().bytesInUse ?? 0;
  using _held = await client.buffer(LIMIT - used - 64);
  try {
    run();
    return 0;
  } catch (error) {
    return Number(/the run needs (\d+) bytes/.exec(String(error))?.[1]);
  }
}

test.for([
  ['output', overBytes((_, x) => x)],
  ['temporary', overBytes(lastOf)],
] as const)('an %s counts at the size that it has in each run', async ([, program]) => {
  const client = await connect();
  const executable = await client.compile(program);
  const tooLarge = failure('OUT_OF_MEMORY', /this process can have/);
  await expect(executable.run([sizes(2 * LIMIT)])).rejects.toEqual(tooLarge);
  for (const length of [MIB, 3 * MIB]) {
    const stated = await bytesOf(client, () => executable.runSync([sizes(length)]));
    expect(stated / length).toBeCloseTo(1, 3);
  }
  using outputs = await executable.run([sizes(256)]);
  expect((await outputs[0]?.read())?.at(-1)).toBe(255);
});

test('runs that do not fit together take turns', async () => {
  const client = await connect({ threads: 4 });
  const executable = await client.compile(overBytes(lastOf));
  const run = async (): Promise<void> =>
    (await executable.run([sizes(0.6 * LIMIT + 0.4)]))[Symbol.dispose]();
  const runs = [run(), run()];
  await reach(client, { runs: 1 });
  await Promise.all(runs);
  expect(statisticsOf(client)).toMatchObject({ runs: 2, keptBytes: 0 });
});

test('a value makes room for later ones after its last use', async () => {
  const client = await connect();
  const program = overBytes((writer, x) => {
    const take = (y: Value): Value => writer.step({ kind: 'concat', axis: 0 }, [y]);
    return lastOf(writer, Array.from({ length: 50 }).reduce(take, x));
  });
  const executable = await client.compile(program);
  const stated = await bytesOf(client, () => executable.runSync([sizes(MIB)]));
  expect(stated / MIB).toBeLessThan(2.01);
});

test('a donated input becomes the output, and any other is left as it is', async () => {
  const client = await connect();
  const writer = new Writer();
  const flat = writer.step({ kind: 'reshape' }, [writer.parameter('int8', [2, MIB])], {
    shape: [2 * MIB],
  });
  const executable = await client.compile(writer.program(writer.apply('negate', flat)));
  const ones = hostTensor('int8', [2, MIB], new Int8Array(2 * MIB).fill(1));
  const x = await client.tensor(ones, { copy: 'if-needed' });

  expect(await bytesOf(client, () => executable.runSync([x]))).toBe(2 * MIB);
  (await executable.run([x]))[Symbol.dispose]();
  expect(await x.read({ length: 2 })).toEqual(Int8Array.of(1, 1));

  const runInPlace = (): void => {
    using outputs = executable.runSync([x], { donate: [x] });
    expect(outputs[0]?.readSync({ length: 2 })).toEqual(Int8Array.of(-1, -1));
  };
  expect(await bytesOf(client, runInPlace)).toBe(0);
});

test('one value given twice, or given back, has memory of its own each time', async () => {
  const client = await connect();
  const writer = new Writer();
  const x = writer.parameter('int32', [2]);
  const y = writer.apply('negate', x);
  const executable = await client.compile(writer.program(y, y, x, x));
  const outputs = await executable.run([hostTensor('int32', [2], [1, 2])]);
  const negate = await client.compile(writer.program(y));
  for (const [at, output] of outputs.entries()) {
    const [negated] = await negate.run([output], { donate: [output] });
    expect(await negated?.read()).toEqual(at < 2 ? Int32Array.of(1, 2) : Int32Array.of(-1, -2));
  }
});

// AddressSanitizer gets a new arena for each run.
test.skipIf(process.env.TENSORPORT_SANITIZER === 'address').for(['run', 'runSync'] as const)(
  'an arena is kept for the next %s, and given back when none comes',
  async (method) => {
    const client = await connect({ threads: 1 });
    const executable = await client.compile(overBytes(lastOf));
    for (const length of [4 * MIB, 2 * MIB]) {
      (await executable[method]([sizes(length)]))[Symbol.dispose]();
      expect([2 * MIB, 4 * MIB]).toContain(statisticsOf(client).keptBytes);
    }
    await reach(client, { keptBytes: 0 });
  },
);
