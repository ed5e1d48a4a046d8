import { deepStrictEqual, ok } from 'node:assert';
import type { Backend, Client, ClientOptions, Program } from '../../api.js';
import { createClient } from '../../backends/create-client.js';
import type { HostTensor } from '../../host/host-tensor.js';
import type { ConformancePrograms } from '../programs.js';
import { prepareSlowRun } from '../slow-run.js';

/** Large enough that a leak of one tensor a round soon shows, and that reads take a thread. */
const LENGTH = 2 ** 20;
export const TENSOR_BYTES: number = 4 * LENGTH;
export const ONES: HostTensor<'float32'> = {
  dtype: 'float32',
  shape: [LENGTH],
  data: new Float32Array(LENGTH).fill(1),
};

export interface ScenarioPrograms {
  readonly arithmetic: Program;
  readonly slow: Program;
  readonly invalid: Program;
}

/** What a process or a worker is told. */
export interface Setup {
  readonly scenario: string;
  readonly module: string;
  readonly clientOptions: ClientOptions | undefined;
  readonly programs: ScenarioPrograms | undefined;
  readonly reportPath: string;
}

/** A client in a scenario, with programs unless it has only the memory half. */
export interface Stage {
  readonly client: Client;
  readonly programs: ScenarioPrograms | undefined;
}

export function scenarioPrograms(programs: ConformancePrograms): ScenarioPrograms {
  const { slow, invalid } = programs;
  return { arithmetic: programs.sumAndDifference(ONES.shape), slow, invalid };
}

export async function connect(setup: Setup): Promise<Stage> {
  const module: { default: Backend; programs?: ConformancePrograms } = await import(setup.module);
  const client = await createClient(module.default, setup.clientOptions);
  if (client.formats.length === 0) return { client, programs: undefined };
  const programs = setup.programs ?? (module.programs && scenarioPrograms(module.programs));
  ok(programs, `${setup.module} must export its programs.`);
  return { client, programs };
}

/** Uses each part of the backend once and checks the values. Returns what it made, undisposed. */
export async function exercise({ client, programs }: Stage): Promise<Disposable[]> {
  const tensor = await client.tensor(ONES);
  const buffer = await tensor.toBuffer();
  deepStrictEqual(await tensor.read(), ONES.data);
  deepStrictEqual(await buffer.read(), new Uint8Array(ONES.data.buffer));
  if (!programs) return [tensor, buffer];

  const executable = await client.compile(programs.arithmetic, { constants: [tensor] });
  const outputs = await executable.run([ONES]);
  deepStrictEqual(await outputs[0]?.read(), new Float32Array(LENGTH).fill(2));
  return [tensor, buffer, executable, outputs];
}

/** Starts runs, compiles and copies, and returns while they are in flight. */
export async function startWork({ client, programs }: Stage): Promise<Promise<unknown>[]> {
  const tensor = await client.tensor(ONES);
  const slow = programs && (await prepareSlowRun(client, programs.slow));
  return Array.from({ length: 3 }).flatMap(() => [
    ...(slow ? [slow.executable.run(slow.inputs)] : []),
    ...(programs ? [client.compile(programs.arithmetic, { cache: false })] : []),
    tensor.read(),
    client.tensor(ONES, { copy: 'if-needed' }),
  ]);
}
