import type { Executable } from '@tensorport/core';
import type {
  DriverExecutable,
  DriverTensor,
  MemoryPlan,
  Perform,
  RunRequest,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle, NativeExecutable, Request } from './addon.js';
import type { PjrtExecutable } from './api.js';
import { type Signature, signatureOf } from './signature.js';

type Tensors = DriverTensor<BufferHandle>[];

export function buffersOf(tensors: Readonly<Tensors>): BufferHandle[] {
  return tensors.map(({ allocation }) => allocation);
}

/** A loaded program. The addon holds its constants, so they add nothing to a call. */
export class PjrtDriverExecutable implements DriverExecutable<BufferHandle> {
  readonly parameters: Signature['parameters'];
  readonly outputs: Signature['outputs'];
  readonly devices: readonly number[];
  readonly #addon: Addon;
  readonly #handle: NativeExecutable['handle'];
  readonly #facts: Pick<PjrtExecutable, 'replicas' | 'partitions' | 'fingerprint'>;
  /** Its saved form, where XLA cannot give that later. It serializes a loaded executable without its machine code. */
  readonly #payload: Uint8Array | undefined;

  /** Takes over `native`, and releases it if its signature is not supported. */
  constructor(addon: Addon, native: NativeExecutable, platform: string, payload?: Uint8Array) {
    const { replicas, partitions, fingerprint } = native;
    this.#payload = payload;
    this.#addon = addon;
    this.#handle = native.handle;
    this.#facts = { replicas, partitions, fingerprint: printable(fingerprint) };
    this.devices = native.devices;
    try {
      const { parameters, outputs } = signatureOf(native, platform);
      this.parameters = parameters;
      this.outputs = outputs;
    } catch (error) {
      this.release();
      throw error;
    }
  }

  async run({ device, inputs, reusable }: RunRequest<BufferHandle>): Promise<Tensors> {
    return this.#typed(await this.#addon.run(this.#handle, device, buffersOf(inputs), reusable));
  }

  runSync({ device, inputs, reusable }: RunRequest<BufferHandle>): Tensors {
    return this.#typed(this.#addon.runSync(this.#handle, device, buffersOf(inputs), reusable));
  }

  async runAcross(requests: readonly RunRequest<BufferHandle>[]): Promise<Tensors[]> {
    const lists = requests.map(
      ({ device, inputs, reusable }): Request => [device, buffersOf(inputs), reusable],
    );
    return (await this.#addon.runAcross(this.#handle, lists)).map((list) => this.#typed(list));
  }

  /** Not every plugin has one. */
  planMemory(): Promise<MemoryPlan | undefined> {
    return this.#addon.memoryPlan(this.#handle).catch(() => undefined);
  }

  members(perform: Perform): Omit<PjrtExecutable, keyof Executable> {
    return {
      ...this.#facts,
      costAnalysis: (options) => perform(options, () => this.#addon.costAnalysis(this.#handle)),
      memoryStats: (options) => perform(options, () => this.#addon.memoryPlan(this.#handle)),
      serializeRaw: (options) =>
        perform(options, async () => new Uint8Array(await this.serialize())),
    };
  }

  async serialize(): Promise<Uint8Array> {
    return this.#payload ?? this.#addon.serialize(this.#handle);
  }

  release(): void {
    this.#addon.release(this.#handle);
  }

  #typed(buffers: readonly BufferHandle[]): Tensors {
    return this.outputs.map(({ dtype, shape }, position) => ({
      dtype,
      shape,
      allocation: buffers[position] as BufferHandle,
    }));
  }
}

/** Some plugins give digits, and others the bytes of a hash. */
function printable(fingerprint: Uint8Array): string | undefined {
  const bytes = Buffer.from(fingerprint);
  return bytes.toString(/^\w*$/.test(bytes.toString('latin1')) ? 'latin1' : 'hex') || undefined;
}
