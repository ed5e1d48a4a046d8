import type { TensorSpec } from '@tensorport/core';
import {
  byteLengthOf,
  type DriverExecutable,
  type DriverTensor,
  elementCount,
  type RunRequest,
} from '@tensorport/core/backend';
import type { Allocation, Stream } from '@tensorport/cuda/backend';
import type { Shape } from './addon.js';
import type { Context, Engine } from './engine.js';
import { Profiles } from './profiles.js';
import { specOf } from './signature.js';

type Tensor = DriverTensor<Allocation>;

/** A run, which yields each call's outcome and is resumed once that has settled. */
type Run<T> = Generator<unknown, T, unknown>;

function* settled<T>(outcome: T | Promise<T>): Run<T> {
  return (yield outcome) as T;
}

/** An engine with its plan and its bound constants. */
export class TensorRtDriverExecutable implements DriverExecutable<Allocation> {
  readonly parameters: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
  readonly #profiles: Profiles;

  /** Takes over `engine`, unless it throws. */
  constructor(
    readonly engine: Engine,
    readonly plan: Uint8Array,
    readonly constants: readonly Tensor[],
  ) {
    this.parameters = engine.native.inputs.map(specOf);
    this.outputs = engine.native.outputs.map(specOf);
    this.#profiles = new Profiles(engine.native);
  }

  run({ inputs: given, signal }: RunRequest<Allocation>): Promise<Tensor[]> {
    const inputs = [...given, ...this.constants];
    return this.#profiles.use(shapesOf(inputs), signal, (profile) => this.#start(profile, inputs));
  }

  #start(profile: number, inputs: Tensor[]): Promise<Tensor[]> {
    return new Promise((resolve, reject) => {
      const work = async (stream: Stream): Promise<void> => {
        try {
          resolve(await inTurns(this.#run(false, stream, profile, inputs)));
        } finally {
          // The work is done, so the caller need not wait while the stream learns of that. After a
          // fault this throws, and says more than TensorRT does.
          await stream.finish();
        }
      };
      this.engine.site.gpu.withStream(work).catch(reject);
    });
  }

  runSync(request: RunRequest<Allocation>): Tensor[] {
    const inputs = [...request.inputs, ...this.constants];
    const profile = this.#profiles.choose(shapesOf(inputs));
    return this.engine.site.gpu.withStreamSync((stream) => {
      let outputs: Tensor[] = [];
      try {
        try {
          outputs = atOnce(this.#run(true, stream, profile, inputs));
        } finally {
          stream.finishSync();
        }
        return outputs;
      } catch (error) {
        for (const { allocation } of outputs) allocation.free();
        throw error;
      }
    });
  }

  members(): object {
    return { profiles: this.#profiles.describe() };
  }

  async serialize(): Promise<Uint8Array> {
    return this.plan;
  }

  release(): void {
    this.engine.release();
  }

  *#run(blocks: boolean, stream: Stream, profile: number, inputs: Tensor[]): Run<Tensor[]> {
    const { engine } = this;
    const { addon, loans, native } = engine;
    const shapes = shapesOf(inputs);
    const key = [profile, ...shapes].join(';');
    const context = engine.takeIdle(key) ?? {
      handle: yield* settled(addon.createContext(blocks, native.handle)),
    };
    try {
      if (context.shaped?.key !== key) {
        context.shaped = undefined;
        const step = [blocks, loans, context.handle, stream.pointer] as const;
        context.shaped = { key, outputs: yield* settled(addon.reshape(...step, profile, shapes)) };
      }
      return yield* this.#execute(blocks, stream, context, inputs);
    } finally {
      engine.giveBack(context);
    }
  }

  *#execute(blocks: boolean, stream: Stream, context: Context, inputs: Tensor[]): Run<Tensor[]> {
    const { addon, loans } = this.engine;
    const step = [blocks, loans, context.handle, stream.pointer] as const;
    const outputs: (Tensor | undefined)[] = this.outputs.map(() => undefined);
    try {
      this.#allocate(stream, outputs, context.shaped?.outputs ?? []);
      stream.use(inputs.map(({ allocation }) => allocation));
      const shapes = yield* settled(addon.execute(...step, pointers(inputs), pointers(outputs)));
      const lateBytes = this.#allocate(stream, outputs, shapes);
      if (lateBytes.some(Boolean)) yield addon.collect(...step, pointers(outputs), lateBytes);
      return outputs as Tensor[];
    } catch (error) {
      for (const output of outputs) output?.allocation.free();
      throw error;
    }
  }

  /** Adds the missing outputs whose shapes are known, and gives how many bytes it added for each. */
  #allocate(stream: Stream, outputs: (Tensor | undefined)[], shapes: readonly Shape[]): number[] {
    return this.outputs.map(({ dtype }, at) => {
      const shape = shapes[at] as Shape;
      if (outputs[at] || shape.some((size) => size < 0)) return 0;
      const allocation = stream.allocate(byteLengthOf(dtype, elementCount(shape)));
      outputs[at] = { dtype, shape, allocation };
      return allocation.byteLength;
    });
  }
}

function shapesOf(tensors: readonly Tensor[]): Shape[] {
  return tensors.map(({ shape }) => shape);
}

function pointers(tensors: readonly (Tensor | undefined)[]): bigint[] {
  return tensors.map((tensor) => (tensor?.allocation.byteLength ? tensor.allocation.pointer : 0n));
}

async function inTurns<T>(run: Run<T>): Promise<T> {
  let step = run.next();
  while (!step.done) {
    step = await Promise.resolve(step.value).then(run.next.bind(run), run.throw.bind(run));
  }
  return step.value;
}

function atOnce<T>(run: Run<T>): T {
  let step = run.next();
  while (!step.done) step = run.next(step.value);
  return step.value;
}
