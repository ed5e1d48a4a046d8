import { TensorportError, type TensorSpec } from '@tensorport/core';
import {
  byteLengthOf,
  type DriverExecutable,
  type DriverTensor,
  elementCount,
  formatType,
  isSize,
  type MemoryPlan,
  paced,
  type RunRequest,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle, FunctionHandle, Request } from './addon.js';
import { SIZES_DISAGREE } from './compile/size-checks.js';
import { type Recipe, writePayload } from './payload.js';
import type { Signature } from './signature.js';
import { needsRooms, roomsFor } from './sizes/rooms.js';
import { checkTies } from './sizes/ties.js';

type Tensor = DriverTensor<BufferHandle>;

/** What an executable is made of, besides its native function. */
export interface Binding {
  readonly recipe: Recipe;
  readonly signature: Signature;
  /** Constants that the function takes as its last arguments. */
  readonly arguments: readonly Tensor[];
  /** Throws if this machine cannot run the code. */
  readonly checkRunnable: (() => void) | undefined;
}

/** One function of a module. */
export class IreeDriverExecutable implements DriverExecutable<BufferHandle> {
  readonly parameters: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
  readonly features: readonly string[];
  readonly #addon: Addon;
  readonly #handle: FunctionHandle;
  readonly #binding: Binding;
  readonly #needsRooms: boolean;
  /** Undefined where only a run can tell. */
  readonly #outputShapes: readonly (readonly number[] | undefined)[];

  constructor(addon: Addon, handle: FunctionHandle, binding: Binding) {
    const { recipe, signature } = binding;
    this.#addon = addon;
    this.#handle = handle;
    this.#binding = binding;
    this.#needsRooms = needsRooms(signature.inputs);
    this.#outputShapes = signature.outputs.map(({ shape }) =>
      shape.every((size) => typeof size === 'number') ? shape : undefined,
    );
    this.parameters = [
      ...signature.inputs,
      ...recipe.constants.map((type, key) => ({ ...type, name: `constant${key}` })),
    ];
    this.outputs = signature.outputs;
    this.features = recipe.features;
  }

  async run(request: RunRequest<BufferHandle>): Promise<Tensor[]> {
    try {
      return this.#describe(await this.#addon.run(...this.#prepare(request)));
    } catch (error) {
      throw blameSizes(error, request);
    }
  }

  runSync(request: RunRequest<BufferHandle>): Tensor[] {
    try {
      return this.#describe(this.#addon.runSync(...this.#prepare(request)));
    } catch (error) {
      throw blameSizes(error, request);
    }
  }

  async planMemory(): Promise<MemoryPlan> {
    const { recipe, signature } = this.#binding;
    // A module that may write to its inputs gets copies of those that the run may not overwrite.
    const copyBytes = recipe.writesInputs ? staticBytesOf(signature.inputs) : 0;
    const scratchBytes = Math.max((recipe.runBytes ?? 0) - staticBytesOf(signature.outputs), 0);
    return { temporaryBytes: scratchBytes + copyBytes, aliasedBytes: copyBytes };
  }

  async serialize(): Promise<Uint8Array> {
    return paced(writePayload(this.#binding.recipe, await this.#addon.copyVmfb(this.#handle)));
  }

  release(): void {
    this.#addon.release(this.#handle);
  }

  #prepare({ inputs, reusable }: RunRequest<BufferHandle>): Request {
    const { arguments: bound, recipe, signature, checkRunnable } = this.#binding;
    checkRunnable?.();
    const all = bound.length > 0 ? [...inputs, ...bound] : inputs;
    if (recipe.ties) checkTies(recipe.ties, signature.inputs, all);
    const rooms = this.#needsRooms ? roomsFor(signature.inputs, all) : undefined;
    return [this.#handle, all.map(({ allocation }) => allocation), reusable, rooms];
  }

  #describe(buffers: readonly BufferHandle[]): Tensor[] {
    return buffers.map((allocation, position) => ({
      dtype: (this.outputs[position] as TensorSpec).dtype,
      shape: this.#outputShapes[position] ?? this.#addon.shapeOf(allocation),
      allocation,
    }));
  }
}

/** A check that was compiled into the module fails as any call does. */
function blameSizes(cause: unknown, { inputs }: RunRequest<BufferHandle>): unknown {
  if (!(cause instanceof TensorportError) || !cause.detail.startsWith(SIZES_DISAGREE)) return cause;
  const detail = `${cause.detail} The inputs are ${inputs.map(formatType).join(', ')}.`;
  return new TensorportError('INVALID_ARGUMENT', detail);
}

function staticBytesOf(specs: readonly TensorSpec[]): number {
  return specs.reduce(
    (sum, { dtype, shape }) =>
      sum + (shape.every(isSize) ? byteLengthOf(dtype, elementCount(shape)) : 0),
    0,
  );
}
