import type { TensorSpec } from '@tensorport/core';
import {
  byteLengthOf,
  type DriverExecutable,
  type DriverTensor,
  elementCount,
  type RunRequest,
  TensorportError,
} from '@tensorport/core/backend';
import { type Declaration, planRun } from './declaration.js';
import type { Gpu } from './gpu.js';
import { launch, Pointer, writeArguments } from './launch.js';
import type { Code, Entry } from './module.js';
import { writePayload } from './payload.js';
import type { Allocation, Stream } from './stream.js';

type Tensors = DriverTensor<Allocation>[];

/** One kernel with its declaration. A run is one launch. */
export class CudaDriverExecutable implements DriverExecutable<Allocation> {
  readonly parameters: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
  readonly features: readonly string[];
  readonly #entries: ReadonlyMap<string, Entry>;

  /** Takes over `code`, unless it throws. */
  constructor(
    readonly gpus: readonly Gpu[],
    readonly code: Code,
    readonly name: string,
    readonly declaration: Declaration,
    readonly constants: readonly DriverTensor<Allocation>[],
  ) {
    const { inputs, outputs, scalars } = declaration;
    this.parameters = inputs;
    this.outputs = outputs;
    this.features = typeof code.image === 'string' ? [] : gpus.slice(0, 1).map(({ arch }) => arch);
    this.#entries = code.entries(name);
    const pointers = [...inputs, ...outputs].map(() => null);
    const values = scalars.map(({ dtype, value }) => ({
      dtype,
      value: typeof value === 'number' ? value : 0,
    }));
    for (const entry of this.#entries.values()) writeArguments(entry, [...pointers, ...values]);
  }

  run(request: RunRequest<Allocation>): Promise<Tensors> {
    const gpu = this.gpus[request.device] as Gpu;
    return gpu.withStream(async (stream) => {
      const outputs: Tensors = [];
      try {
        this.#queue(gpu, stream, request, outputs);
        await stream.finish();
        return outputs;
      } catch (error) {
        for (const { allocation } of outputs) allocation.free();
        throw error;
      }
    });
  }

  runSync(request: RunRequest<Allocation>): Tensors {
    const gpu = this.gpus[request.device] as Gpu;
    return gpu.withStreamSync((stream) => {
      const outputs: Tensors = [];
      try {
        this.#queue(gpu, stream, request, outputs);
        stream.finishSync();
        return outputs;
      } catch (error) {
        for (const { allocation } of outputs) allocation.free();
        throw error;
      }
    });
  }

  async serialize(): Promise<Uint8Array> {
    const { name, declaration, code } = this;
    if (typeof declaration.grid !== 'function') {
      return writePayload({ name, declaration, image: code.image });
    }
    throw new TensorportError('UNSUPPORTED', 'a grid that is a function cannot be saved.', {
      fix: "Declare it over the named sizes, such as grid: { product: ['rows'], per: 256 }.",
    });
  }

  release(): void {
    this.code.release();
  }

  /** Adds each output to `outputs` as it is allocated. */
  #queue(gpu: Gpu, stream: Stream, request: RunRequest<Allocation>, outputs: Tensors): void {
    const inputs = [...request.inputs, ...this.constants];
    const { geometry, shapes, scalars } = planRun(
      this.declaration,
      inputs.map(({ shape }) => shape),
    );
    this.outputs.forEach(({ dtype }, position) => {
      const shape = shapes[position] as readonly number[];
      const allocation = stream.zeros(byteLengthOf(dtype, elementCount(shape)));
      outputs.push({ dtype, shape, allocation });
    });
    launch(gpu, stream, this.#entries.get(gpu.addressSpace) as Entry, geometry, [
      ...inputs.map(({ allocation }) => new Pointer(allocation, false)),
      ...outputs.map(({ allocation }) => new Pointer(allocation, true)),
      ...scalars,
    ]);
  }
}
