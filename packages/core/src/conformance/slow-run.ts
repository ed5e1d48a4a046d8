import type { Client, Executable, Program } from '../api.js';
import { hostTensor } from '../host/encode.js';
import type { HostTensor } from '../host/host-tensor.js';

/** A program and inputs whose run lasts long enough for things to happen meanwhile. */
export interface SlowRun {
  readonly executable: Executable;
  readonly inputs: readonly HostTensor[];
}

const TARGET_MILLISECONDS = 40;

/** Compiles the slow program, and finds the count of steps that suits this machine. */
export async function prepareSlowRun(client: Client, program: Program): Promise<SlowRun> {
  const executable = await client.compile(program);
  const isSlow = async (inputs: readonly HostTensor[]): Promise<boolean> => {
    const start = performance.now();
    using outputs = await executable.run(inputs);
    await outputs[0]?.read();
    return performance.now() - start >= TARGET_MILLISECONDS;
  };
  for (let steps = 2 ** 8; ; steps *= 2) {
    const inputs = [hostTensor(executable.inputs[0]?.dtype ?? 'int32', [1], [steps])];
    // Twice, because a busy machine can make any one run slow.
    if (steps === 2 ** 30 || ((await isSlow(inputs)) && (await isSlow(inputs)))) {
      return { executable, inputs };
    }
  }
}
