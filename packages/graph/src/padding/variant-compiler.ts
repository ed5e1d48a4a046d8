import { channel } from 'node:diagnostics_channel';
import type { Client, CompileOptions, Executable } from '@tensorport/core';
import { paced, Queue, type Steps } from '@tensorport/core/backend';
import { unsupported } from '../errors.js';
import { present } from '../ir/dim.js';
import type { Sizes } from '../ir/scope.js';
import type { Lowered } from '../passes/lower.js';
import { emit } from '../stablehlo/program.js';
import { checkRoom } from '../stablehlo/room.js';
import { type Constants, DeviceWeights } from '../weights/device-weights.js';
import { batchProgram } from './batch.js';
import type { Layout } from './layout.js';
import { type Padded, padProgram } from './program.js';
import { Variant } from './variant.js';

const variants = channel('tensorport:variant');

/** Why a variant is compiled. */
export type Reason = 'request' | 'warm-up' | 'better-fit' | 'steady' | 'merge' | 'save';

/** A variant that is to be compiled. `sizes` are those of any call that fits `layout`. */
export interface VariantSpec {
  readonly program: Lowered;
  readonly layout: Layout;
  readonly sizes: Sizes;
  readonly reason: Reason;
}

/** The caller owns both. */
export interface Built {
  readonly variant: Variant;
  readonly constants: Constants;
}

interface Source extends Padded {
  readonly text: string;
}

/** Compiles a model's variants, one at a time, over weights that they share. */
export class VariantCompiler {
  readonly #client: Client;
  readonly #weights: DeviceWeights;
  readonly #queue = new Queue(1);
  #lastMilliseconds = 0;

  constructor(client: Client) {
    this.#client = client;
    this.#weights = weightsOn(client);
  }

  /** What the latest compile took. */
  get lastMilliseconds(): number {
    return this.#lastMilliseconds;
  }

  build(spec: VariantSpec, options: CompileOptions): Promise<Built> {
    const { signal } = options;
    return this.#queue.run(signal, async () => {
      // The text is written while other threads copy and pack the weights.
      const writing = paced(sourceFor(spec, this.#client), signal);
      writing.catch(() => {});
      const constants = await this.#weights.materialize(spec.program.constants);
      try {
        const source = await writing;
        const executable = await this.#compile(spec, source, {
          ...options,
          constants: constants.tensors,
        });
        const shapes = spec.program.outputs.map(({ shape }) => shape);
        return { variant: new Variant(executable, source.runtimeSizes, shapes), constants };
      } catch (error) {
        constants.release();
        throw error;
      }
    });
  }

  /** Waits for the builds that came before. */
  dispose(): Promise<void> {
    return this.#queue.run(undefined, () => this.#weights.dispose());
  }

  async #compile(
    { program, sizes, reason }: VariantSpec,
    { inputs, text }: Source,
    options: CompileOptions,
  ): Promise<Executable> {
    const start = performance.now();
    const report = (error?: unknown): void => {
      const shapes = program.parameters.map(({ operation }, at) => [
        operation.name,
        inputs[at]?.shape.map(sizes.of),
      ]);
      const milliseconds = performance.now() - start;
      variants.publish({ reason, shapes: Object.fromEntries(shapes), milliseconds, error });
    };
    const executable = await this.#client
      .compile({ format: 'stablehlo', source: text }, options)
      .catch((error: unknown) => {
        if (!options.signal?.aborted) report(error);
        throw error;
      });
    this.#lastMilliseconds = performance.now() - start;
    report();
    return executable;
  }
}

/** A model's constants, made by programs in StableHLO. */
export function weightsOn(client: Client): DeviceWeights {
  return new DeviceWeights(client, function* (inputs, outputs) {
    const source = yield* emit(inputs, outputs, present, client.platform);
    yield* checkRoom(client, outputs, present);
    return { format: 'stablehlo', source };
  });
}

function* sourceFor(spec: VariantSpec, client: Client): Steps<Source> {
  const padded = yield* programFor(spec);
  const text = yield* emit(padded.inputs, padded.outputs, spec.sizes.of, client.platform);
  yield* checkRoom(client, padded.outputs, spec.sizes.of);
  return { ...padded, text };
}

/** The program as it is compiled for a layout. */
function* programFor({ program, layout, sizes }: VariantSpec): Steps<Padded> {
  const padded = yield* padProgram(program, layout, sizes);
  if (!layout.requests) return padded;
  const merged = yield* batchProgram(padded, program.constants.length, layout.requests);
  if (!merged) throw unsupported('merging the requests of this program');
  return merged;
}
