import { createClient, type Executable, hostTensor, type Tensor } from '@tensorport/core';
import { checkAgreement } from '../agreement.js';
import type { Case } from '../case.js';
import { doublingProgram } from '../models/doubling.js';
import { alternate } from '../rounds.js';
import { startPythonPeer } from '../sides/python.js';
import type { Outputs } from '../sides/session.js';
import { timeCalls } from '../timing.js';

const NAME = 'Trivial program, runSync until ready';
const VALUES = [1, -2, 3.5, 4];

interface Turn {
  readonly ms: number;
  readonly y: readonly number[];
}

/** What a call costs here and in JAX, which drives the same runtime. Neither reads the result. */
export const jaxCall: Case = {
  name: 'jax-call',
  description: 'a program that adds four floats on the device, against a jitted call in JAX',
  async *measure({ rounds }) {
    using jax = await startPythonPeer<number[], Turn>('jax', 'jax_call.py');
    await using client = await createClient('pjrt');
    using executable = await client.compile(doublingProgram);
    using x = await client.tensor(hostTensor('float32', [4], VALUES));
    // Until it has answered once, JAX is still loading, on the cores that our turn needs.
    await jax.takeTurn(VALUES);

    const { ours, peer } = await alternate(rounds, {
      ours: () => takeTurn(executable, x),
      peer: () => jax.takeTurn(VALUES),
    });
    yield {
      name: NAME,
      unit: 'µs',
      summary: 'median',
      ours: ours.map(({ ms }) => 1000 * ms),
      peer: peer.map(({ ms }) => 1000 * ms),
      peerName: 'JAX',
      goal: { of: 'ratio', atMost: 1 },
      difference: checkAgreement(NAME, outputsOf(ours), outputsOf(peer)),
    };
  },
};

async function takeTurn(executable: Executable, x: Tensor): Promise<Turn> {
  const ms = await timeCalls(() => executable.runSync([x])[Symbol.dispose]());
  using y = executable.runSync([x])[0] as Tensor<'float32'>;
  return { ms, y: [...y.readSync()] };
}

function outputsOf(turns: readonly Turn[]): Outputs {
  return { y: { shape: [turns.length, VALUES.length], data: turns.flatMap(({ y }) => y) } };
}
