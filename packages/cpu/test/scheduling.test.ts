import { type Client, type HostTensor, hostTensor, type Program } from '@tensorport/core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, failure, reach, statisticsOf } from './clients.js';
import { programs, SLOW_WIDTH, sizes } from './programs.js';
import { Writer } from './writer.js';

/** Counts for the slow program. The first takes hours, and the last is too long for the event loop. */
const [ENDLESS, LONG, SHORT] = [2 ** 33, 2 ** 13, 2 ** 6];

async function slowRuns(client: Client) {
  const executable = await client.compile(programs.slow);
  return async (count: number, signal?: AbortSignal): Promise<void> => {
    using outputs = await executable.run([sizes(count)], { signal });
    expect(await outputs[0]?.read()).toEqual(Float64Array.of(count * SLOW_WIDTH));
  };
}

/** Starts a run that only an abort ends. Gives the function that aborts it. */
async function occupy(client: Client, count = ENDLESS): Promise<() => Promise<void>> {
  const run = await slowRuns(client);
  const { runs } = statisticsOf(client);
  const controller = new AbortController();
  const ending = run(count, controller.signal).catch((reason) => reason);
  const stop = async (): Promise<void> => {
    controller.abort('stop');
    expect(await ending).toBe('stop');
  };
  onTestFinished(stop);
  await reach(client, { runs: runs + 1 });
  return stop;
}

describe.for([1, 2, 5])('on %i threads', (threads) => {
  test('an abort stops a run inside a step', async () => {
    const client = await connect({ threads });
    await (await occupy(client))();
    await client.dispose();
  });

  test('a short run overtakes a long one, and a shorter one overtakes both', async () => {
    const client = await connect({ threads });
    const run = await slowRuns(client);
    await occupy(client);
    await run(SHORT);
    await occupy(client, ENDLESS / 8);
    await run(SHORT);
    expect(statisticsOf(client).runs).toBe(4);
    expect(statisticsOf(client).threads).toBeLessThanOrEqual(threads);
  });

  test('short runs that never end do not starve a long one', async () => {
    const client = await connect({ threads });
    const run = await slowRuns(client);
    let isOver = false;
    const callers = Array.from({ length: 8 }, async () => {
      while (!isOver) await run(SHORT);
    });
    await run(LONG);
    isOver = true;
    await Promise.all(callers);
  });

  test('a blocking run goes on beside a long one', async () => {
    const client = await connect({ threads });
    const executable = await client.compile(programs.slow);
    await occupy(client);
    using outputs = executable.runSync([sizes(SHORT)]);
    expect(outputs[0]?.readSync()).toEqual(Float64Array.of(SHORT * SLOW_WIDTH));
  });
});

test('on many threads, long runs of one size go on side by side, and a short one passes them', async () => {
  const client = await connect({ threads: 12 });
  for (let count = 0; count < 3; count++) await occupy(client);
  await (await slowRuns(client))(SHORT);
  expect(statisticsOf(client)).toMatchObject({ runs: 4, batches: 4 });
});

test('runs of one size keep their order, and one that is aborted meanwhile never starts', async () => {
  const client = await connect({ threads: 1 });
  const run = await slowRuns(client);
  const stop = await occupy(client);
  const dropped = new AbortController();
  const waiting = expect(run(ENDLESS, dropped.signal)).rejects.toBe('drop');
  dropped.abort('drop');
  await waiting;
  await stop();
  const order: number[] = [];
  await Promise.all([0, 1, 2, 3].map((at) => run(2 * SHORT - at).then(() => order.push(at))));
  expect(order).toEqual([0, 1, 2, 3]);
  expect(statisticsOf(client).runs).toBe(5);
});

test('the time that a long run is owed for a medium one holds up no short one', async () => {
  const client = await connect({ threads: 1 });
  const run = await slowRuns(client);
  await occupy(client);
  await run(LONG);
  const order: number[] = [];
  await Promise.all([LONG, SHORT].map((count) => run(count).then(() => order.push(count))));
  expect(order).toEqual([SHORT, LONG]);
  expect(statisticsOf(client).overtakes).toBe(3);
});

test('a loop of brief runs uses no thread, and lets timers fire', async () => {
  const client = await connect();
  const executable = await client.compile(programs.identity('int32', [1]));
  let hasFired = false;
  setTimeout(() => {
    hasFired = true;
  });
  while (!hasFired) (await executable.run([hostTensor('int32', [1], [7])]))[Symbol.dispose]();
  expect(statisticsOf(client).threads).toBe(0);
});

const WIDTH = 64;

/**
 * Two products that each move a row's elements one place on, with steps around them that need copies,
 * and between them a check that the last input is 0. Before them is the slow program's step.
 */
function products({ kernels: { dense } }: Client): { program: Program; constants: HostTensor[] } {
  const { target = '', panelWidth = 1, depthPerStep = 1 } = dense ?? {};
  const shape = [WIDTH / panelWidth, WIDTH / depthPerStep, panelWidth, depthPerStep].map(Math.ceil);
  const columns = (shape[0] as number) * panelWidth;
  const data = new Float32Array(columns * WIDTH);
  for (let column = 0; column < WIDTH; column++) {
    const row = (column + WIDTH - 1) % WIDTH;
    const panel = Math.floor(column / panelWidth) * panelWidth * WIDTH;
    const step = (row - (row % depthPerStep)) * panelWidth + (row % depthPerStep);
    data[panel + step + (column % panelWidth) * depthPerStep] = 1;
  }

  const writer = new Writer(2);
  const flipped = writer.parameter('float32', [WIDTH, { at: 0 }]);
  const witness = writer.parameter('int32', []);
  const packed = [writer.parameter('float32', shape), writer.parameter('float32', [columns])];
  const attributes = { activation: 0, sizes: [1], strides: [1], dilations: [1] };
  const kernel = { kind: 'kernel', target, attributes };
  const transpose = { kind: 'transpose', permutation: [1, 0] };
  const delay = writer.sum(writer.repeat(witness, { at: 1 }));
  const x = writer.step(transpose, [flipped], { shape: [{ at: 0 }, WIDTH] });
  const check = { kind: 'check', low: 0, high: 0, problem: 'it is {found}' };
  const checked = writer.step(check, [writer.step(kernel, [x, ...packed]), witness]);
  const y = writer.step(kernel, [writer.apply('negate', checked), ...packed]);
  const program = writer.program(writer.step(transpose, [y], { shape: flipped.shape }), delay);
  const bias = hostTensor('float32', [columns], new Float32Array(columns));
  return { program, constants: [hostTensor('float32', shape, data), bias] };
}

async function productRuns(client: Client) {
  const { program, constants } = products(client);
  const tensors = await Promise.all(constants.map((host) => client.tensor(host)));
  const executable = await client.compile(program, { constants: tensors });
  return async (rows: number, delay: number, witness = 0, signal?: AbortSignal): Promise<void> => {
    const x = new Float32Array(WIDTH * rows).map((_, at) => at + rows);
    const inputs = [hostTensor('float32', [WIDTH, rows], x), hostTensor('int32', [], [witness])];
    using outputs = await executable.run([sizes(rows, delay), ...inputs], { signal });
    expect(await outputs[0]?.read()).toEqual(x.map((_, at) => -(x.at(at - 2 * rows) as number)));
  };
}

describe('waiting runs of one program', () => {
  const DELAY = 2 ** 20;

  /** Has all that `submit` starts wait in line together, behind a run that is no longer. */
  async function lineUp<T>(submit: (run: Awaited<ReturnType<typeof productRuns>>) => T) {
    const client = await connect({ threads: 1 });
    const run = await productRuns(client);
    const controller = new AbortController();
    // The thread leads no more than so many at once, each of which overtakes the one before.
    const blockers = [];
    for (const [at, delay] of [2 ** 47, 2 ** 44, 2 ** 41, 2 ** 38].entries()) {
      blockers.push(run(1, delay, 0, controller.signal));
      await reach(client, { runs: at + 1 });
    }
    const submitted = submit(run);
    controller.abort();
    await Promise.allSettled(blockers);
    return { client, submitted };
  }

  test('step together, each at its own size', async () => {
    const { client, submitted } = await lineUp((run) =>
      Promise.all([3, 0, 17, 1, 40, 3].map((rows) => run(rows, DELAY))),
    );
    await submitted;
    expect(statisticsOf(client)).toMatchObject({ runs: 4 + 6, batches: 4 + 1 });
  });

  test('fail one by one', async () => {
    const { client, submitted } = await lineUp((run) =>
      Promise.allSettled([0, 7, 0].map((witness) => run(5, DELAY, witness))),
    );
    expect(await submitted).toEqual([
      { status: 'fulfilled' },
      { status: 'rejected', reason: failure('INVALID_ARGUMENT', /^INVALID_ARGUMENT: it is 7\.$/) },
      { status: 'fulfilled' },
    ]);
    expect(statisticsOf(client).batches).toBe(4 + 1);
  });
});

test.for([2, 5, 12])('many callers get their own results on %i threads', async (threads) => {
  const client = await connect({ threads });
  const run = await productRuns(client);
  const call = async (caller: number): Promise<void> => {
    for (let round = 0; round < 4; round++) {
      const controller = new AbortController();
      const running = run(1 + ((caller * 7 + round) % 50), 2 ** 16, 0, controller.signal);
      if ((caller + round) % 5 === 0) setImmediate(() => controller.abort('stop'));
      await running.catch((reason) => expect(reason).toBe('stop'));
    }
  };
  await Promise.all(Array.from({ length: 24 }, (_, caller) => call(caller)));
});
