import type { Client, Executable, HostTensor, Kernels, Tensor } from '@tensorport/core';
import {
  type BriefRun,
  paced,
  prepareBriefRun,
  Queue,
  type Steps,
  type TensorType,
} from '@tensorport/core/backend';
import { unsupported } from '../errors.js';
import { ExecutableCache } from '../executor/executable-cache.js';
import type { DirectRun } from '../executor/plan.js';
import type { Dim } from '../ir/dim.js';
import { int64Array } from '../ir/literal.js';
import type { Sizes } from '../ir/scope.js';
import type { Value } from '../ir/value.js';
import type { SaveRequest } from '../model/source.js';
import { type Lowered, lower } from '../passes/lower.js';
import { saveSource } from '../saved/save-source.js';
import { writeSteps } from '../steps/write.js';
import type { FrontEnd } from '../trace/front-end.js';
import type { Target } from '../trace/target.js';
import { DeviceWeights } from '../weights/device-weights.js';

/** One that has been dropped comes back in milliseconds, unless it had weights of its own. */
const MAX_PROGRAMS = 1024;

/** A program on the client, and the sizes that it takes. */
interface Loaded extends Disposable {
  readonly executable: Executable;
  readonly sizes: readonly Dim[];
  /** Which of its outputs each of the program's is. One that is wanted twice would otherwise be copied. */
  readonly places: readonly number[];
}

/** Runs a graph as steps. One program serves every call that its trace admits. */
export class StepTarget implements Target {
  readonly takesAnySize = true;
  /** A program is joined into one text and loaded in one go, which holds up the event loop. */
  readonly longestStage = 32_768;
  readonly #client: Client;
  readonly #kernels: Kernels;
  readonly #weights: DeviceWeights;
  readonly #loading = new Queue(1);
  readonly #programs = new ExecutableCache<Loaded, Lowered>(MAX_PROGRAMS);
  /** A program that has been dropped stays here, and then has no brief runs. */
  readonly #latest = new WeakMap<Lowered, Loaded>();

  constructor(client: Client, kernels: Kernels) {
    this.#client = client;
    this.#kernels = kernels;
    this.#weights = new DeviceWeights(client, function* (inputs, outputs) {
      return { format: 'steps', source: (yield* writeSteps(inputs, outputs)).source };
    });
  }

  isFixed(declared: number | string): declared is number {
    return typeof declared === 'number';
  }

  lower(values: readonly Value[]): Steps<Lowered> {
    return lower(values, { kernels: this.#kernels, takesSteps: true });
  }

  run(
    program: Lowered,
    sizes: Sizes,
    inputs: readonly Tensor[],
    signal: AbortSignal | undefined,
  ): Promise<Tensor[]> {
    return this.#use(program, signal, async ({ executable, sizes: dims, places }) => {
      const all = dims.length > 0 ? [vectorOf(dims, sizes), ...inputs] : inputs;
      return spread(await executable.run(all, { signal, donate: inputs }), places);
    });
  }

  prepare(program: Lowered, _: Sizes, signal: AbortSignal | undefined): Promise<void> {
    return this.#use(program, signal, async () => {});
  }

  prepareBrief(program: Lowered, sizes: Sizes, types: readonly TensorType[]): BriefRun | undefined {
    const loaded = this.#latest.get(program);
    if (!loaded?.places.every((place, at) => place === at)) return undefined;
    if (loaded.sizes.length === 0) return prepareBriefRun(loaded.executable, types);
    const vector = vectorOf(loaded.sizes, sizes);
    const run = prepareBriefRun(loaded.executable, [vector, ...types]);
    return run && ((arrays) => run([vector.data, ...arrays]));
  }

  prepareRerun(program: Lowered, sizes: Sizes): DirectRun | undefined {
    const loaded = this.#latest.get(program);
    if (!loaded?.places.every((place, at) => place === at)) return undefined;
    const first = loaded.sizes.length > 0 ? [vectorOf(loaded.sizes, sizes)] : [];
    return (inputs, donate) =>
      this.#programs.stateOf(program) === 'ready' && this.#latest.get(program) === loaded
        ? loaded.executable.run([...first, ...inputs], { donate })
        : undefined;
  }

  async save(request: SaveRequest, { files }: FrontEnd): Promise<void> {
    if (!files) throw unsupported('saving a model that has no file');
    const { backend, kernels } = this.#client;
    const precision = this.#kernels.dense === kernels.dense ? 'float32' : 'bfloat16';
    await saveSource(request, files, { backend, precision });
  }

  dispose(): Promise<void> {
    this.#programs.clear();
    return this.#loading.run(undefined, () => this.#weights.dispose());
  }

  #use<T>(
    program: Lowered,
    signal: AbortSignal | undefined,
    work: (loaded: Loaded) => Promise<T>,
  ): Promise<T> {
    const load = (cancel: AbortSignal): Promise<Loaded> =>
      this.#loading.run(cancel, () => this.#load(program, cancel));
    return this.#programs.use(program, load, signal, work);
  }

  async #load(program: Lowered, signal: AbortSignal): Promise<Loaded> {
    // The steps are written while other threads copy and pack the weights.
    const inputs = [...program.parameters, ...program.constants];
    const distinct = new Map([...new Set(program.outputs)].map((value, at) => [value, at]));
    const places = program.outputs.map((value) => distinct.get(value) as number);
    const writing = paced(writeSteps(inputs, [...distinct.keys()], { isLabelled: true }), signal);
    writing.catch(() => {});
    const constants = await this.#weights.materialize(program.constants);
    try {
      const { source, sizes } = await writing;
      const options = { constants: constants.tensors, signal };
      const executable = await this.#client.compile({ format: 'steps', source }, options);
      const dispose = (): void => {
        executable.dispose();
        constants.release();
      };
      const loaded = { executable, sizes, places, [Symbol.dispose]: dispose };
      this.#latest.set(program, loaded);
      return loaded;
    } catch (error) {
      constants.release();
      throw error;
    }
  }
}

/** The tensors at `places`, where each first appears in order. It takes them over. */
function spread(tensors: readonly Tensor[], places: readonly number[]): Tensor[] {
  let next = 0;
  return places.map((at) =>
    at < next ? (tensors[at] as Tensor).clone() : (tensors[next++] as Tensor),
  );
}

function vectorOf(dims: readonly Dim[], sizes: Sizes): HostTensor {
  return { dtype: 'int64', shape: [dims.length], data: int64Array(dims.map(sizes.of)) };
}
