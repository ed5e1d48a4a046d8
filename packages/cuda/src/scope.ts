import type { AbortOptions, ArrayOf, Buffer, DType, Resource, Tensor } from '@tensorport/core';
import {
  abortable,
  byteLengthOf,
  checkDType,
  DTYPES,
  elementCount,
  invalidArgument,
  signalOf,
  storageOf,
  TensorportError,
} from '@tensorport/core/backend';
import { openAddon } from './addon.js';
import type {
  CudaDevice,
  CudaEvent,
  DeviceBuffer,
  Geometry,
  Kernel,
  KernelArgument,
  Scope,
} from './api.js';
import { checkCount, elementsOf, type Owner, Vector } from './device-buffer.js';
import { RecordedEvent } from './event.js';
import { argumentName, launch, Pointer } from './launch.js';
import { type Entry, ModuleKernel } from './module.js';
import type { Site } from './site.js';
import { Allocation, type Stream } from './stream.js';

export async function runScope<T>(
  site: Site,
  task: (scope: Scope) => T | Promise<T>,
  signal: AbortSignal | undefined,
): Promise<T> {
  using life = new Life(site, signal);
  let result: T;
  try {
    result = await task(life.scope as Scope);
  } catch (error) {
    // The task's own error says more than a fault that may follow from it.
    await life.close().finish().catch(ignore);
    throw error;
  }
  await life.close().finish();
  life.succeed();
  return result;
}

export function runScopeSync<T>(site: Site, task: (scope: Scope) => T, signal?: AbortSignal): T {
  using life = new Life(site, signal);
  let result: T;
  try {
    result = task(life.scope as Scope);
    if (result instanceof Promise) {
      result.catch(ignore);
      throw new TensorportError('INVALID_ARGUMENT', 'the task of scopeSync returned a promise.', {
        fix: 'Call client.scope instead.',
      });
    }
  } finally {
    life.close().finishSync();
  }
  life.succeed();
  return result;
}

function ignore(): void {}

/** What a scope holds, from its start until its work is done. */
class Life implements Owner, Disposable {
  scope: Scope | undefined;
  readonly #stream: Stream;
  readonly #owned = new Set<Resource>();
  readonly #kept = new Set<Resource>();

  constructor(
    readonly site: Site,
    readonly signal: AbortSignal | undefined,
  ) {
    this.#stream = site.gpu.takeStream();
    this.scope = new TaskScope(this);
  }

  get stream(): Stream {
    return this.scope ? this.#stream : this.site.gpu.unscoped;
  }

  /** The stream, if the scope still takes work. */
  open(): Stream {
    if (!this.scope) {
      throw new TensorportError('DISPOSED', 'the scope has ended.', {
        fix: 'Await everything that uses it before the task returns.',
      });
    }
    this.signal?.throwIfAborted();
    return this.#stream;
  }

  own<T extends Resource>(resource: T): T {
    if (this.scope) this.#owned.add(resource);
    return resource;
  }

  disown(resource: Resource): void {
    this.#owned.delete(resource);
  }

  keep(resource: Resource): void {
    if (this.#owned.delete(resource)) this.#kept.add(resource);
  }

  /** Takes no more work, and queues the frees behind what it has. */
  close(): Stream {
    this.scope = undefined;
    for (const resource of this.#owned) resource.dispose();
    this.#owned.clear();
    return this.#stream;
  }

  /** Leaves what was kept to the caller. */
  succeed(): void {
    this.signal?.throwIfAborted();
    this.#kept.clear();
  }

  [Symbol.dispose](): void {
    for (const resource of this.#kept) resource.dispose();
    this.site.gpu.giveBack(this.#stream);
  }
}

class TaskScope implements Scope {
  readonly device: CudaDevice;
  readonly #life: Life;

  constructor(life: Life) {
    this.device = life.site.device;
    this.#life = life;
  }

  allocate<D extends DType>(dtype: D, capacity: number): DeviceBuffer<D> {
    const stream = this.#life.open();
    checkCount(checkDType(dtype, 'the device buffer'), 'capacity', capacity);
    return new Vector(this.#life, dtype, stream.allocate(byteLengthOf(dtype, capacity)), 0);
  }

  from<D extends DType>(dtype: D, source: ArrayOf<D> | Buffer): DeviceBuffer<D> {
    const stream = this.#life.open();
    checkDType(dtype, 'the device buffer');
    const held = this.#allocationUnder(source, 'the source');
    if (!held) {
      const buffer = this.allocate(dtype, elementsOf(dtype, source).count);
      buffer.extend(source as ArrayOf<D>);
      return buffer;
    }
    const { bits } = DTYPES[dtype];
    const length = (held.byteLength * 8) / bits;
    if (!Number.isInteger(length)) {
      const expected = `a multiple of ${bits / 8} for ${dtype}`;
      throw invalidArgument("the source's byteLength", expected, held.byteLength);
    }
    // Tensors may share a Buffer's memory, and kernels write to device buffers.
    return new Vector(this.#life, dtype, stream.copyOf(held, 0, held.byteLength), length);
  }

  launch(kernel: Kernel, geometry: Geometry, args: readonly KernelArgument[]): void {
    const stream = this.#life.open();
    const { gpu } = this.#life.site;
    const entry = ModuleKernel.open(kernel, gpu);
    if (!Array.isArray(args)) throw invalidArgument("the kernel's arguments", 'an array', args);
    const resolved = args.map((argument, position) => this.#resolve(argument, entry, position));
    launch(gpu, stream, entry, geometry, resolved);
  }

  record(): CudaEvent {
    return new RecordedEvent(this.#life.site, this.#life.open());
  }

  wait(event: CudaEvent): void {
    openAddon().waitForEvent(this.#life.open().handle, RecordedEvent.open(event, 'the event'));
  }

  async synchronize(options?: AbortOptions): Promise<void> {
    const signal = signalOf(options);
    return abortable(this.#life.open().finish(), signal);
  }

  keep<T extends DeviceBuffer | Tensor | Buffer>(result: T): T {
    this.#life.open();
    if (typeof result?.dispose !== 'function') {
      throw invalidArgument('what is kept', 'a DeviceBuffer, a Tensor or a Buffer', result);
    }
    this.#life.keep(result);
    return result;
  }

  #resolve(argument: unknown, entry: Entry, position: number): unknown {
    if (Vector.is(argument)) {
      const allocation = Vector.open(argument);
      if (this.#isHere(allocation)) return new Pointer(allocation, true);
      throw this.#elsewhere(argumentName(entry, position));
    }
    if (typeof argument !== 'object' || !argument || !('device' in argument)) return argument;
    const held = this.#allocationUnder(argument, argumentName(entry, position));
    return held ? new Pointer(held, false) : argument;
  }

  /** The memory of a Tensor or a Buffer, which must be dense and on this scope's GPU. */
  #allocationUnder(value: unknown, subject: string): Allocation | undefined {
    const storage = storageOf(value, subject);
    if (!storage) return undefined;
    if (!this.#isHere(storage.allocation)) throw this.#elsewhere(subject);
    const { shape = storage.shape } = value as Partial<Tensor>;
    if (elementCount(shape) === elementCount(storage.shape)) return storage.allocation;
    throw new TensorportError('INVALID_ARGUMENT', `${subject} must be dense, but has padding.`, {
      fix: 'Copy it with toBuffer() and toTensor().',
    });
  }

  #isHere(allocation: unknown): allocation is Allocation {
    const { addressSpace } = this.#life.site.gpu;
    return allocation instanceof Allocation && allocation.addressSpace === addressSpace;
  }

  #elsewhere(subject: string): TensorportError {
    const detail = `${subject} must be on the scope's GPU, ${this.device.id}, but is elsewhere.`;
    return new TensorportError('INVALID_ARGUMENT', detail, {
      fix: 'Move it with tensor.to(scope.device).',
    });
  }
}
