import { createClient, type HostTensor, hostTensor, type Tensor } from '@tensorport/core';
import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { doublingModel, doublingProgram } from '../models/doubling.js';
import { openPeer } from '../sides/peer.js';
import type { Outputs } from '../sides/session.js';

/** What a call costs when its program costs next to nothing. The peer has only one way to call. */
export const trivial: Case = {
  name: 'trivial',
  description: 'a program that adds four floats, through runSync and run',
  async *measure(settings) {
    await using client = await createClient('pjrt');
    using executable = await client.compile(doublingProgram);
    await using session = await openPeer(doublingModel());
    const x = hostTensor('float32', [4], [1, -2, 3.5, 4]);
    using placed = await client.tensor(x);

    function runSync(input: Tensor | HostTensor): Outputs {
      using y = executable.runSync([input])[0] as Tensor;
      return { y: { shape: y.shape, data: y.readSync() } };
    }
    async function run(input: Tensor | HostTensor): Promise<Outputs> {
      using y = (await executable.run([input]))[0] as Tensor;
      return { y: { shape: y.shape, data: await y.read() } };
    }
    const peer = (): Promise<Outputs> => session.run({ x });

    for (const [call, atMost] of [
      [runSync, 10],
      [run, 40],
    ] as const) {
      for (const [kind, input] of [
        ['a tensor', placed],
        ['an array', x],
      ] as const) {
        const name = `Trivial program, ${call.name} on ${kind}`;
        const calls = { ours: () => call(input), peer };
        const times = await compareTimes(name, calls, { ...settings, unit: 'µs' });
        yield { ...times, goal: { of: 'ours', atMost } };
      }
    }
  },
};
