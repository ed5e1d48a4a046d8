import { Activity, type DriverDevice, Queue } from '@tensorport/core/backend';
import { type NativeDevice, openAddon } from './addon.js';
import { Stream } from './stream.js';

/** Each stream may have a thread, so both the idle ones and those lent for transfers are bounded. */
const MAX_STREAMS = 16;

/**
 * One client's hold on a GPU, and its streams there.
 * @public
 */
export class Gpu implements DriverDevice {
  readonly kind: string;
  readonly hasHostMemory = false;
  readonly bytesLimit: number;
  readonly addressSpace: string;
  readonly members: object;
  /** Such as `sm_90`. */
  readonly arch: string;
  /** @internal */
  readonly native: NativeDevice;
  readonly #streams = new Set<Stream>();
  readonly #idle: Stream[] = [];
  readonly #loans = new Queue(MAX_STREAMS);
  readonly #activity = new Activity('client');
  #uploads: Stream | undefined;
  #unscoped: Stream | undefined;

  /** @internal */
  constructor(
    readonly id: number,
    native: NativeDevice,
  ) {
    const { handle, name, totalBytes: total } = native;
    const [major, minor] = native.capability;
    this.native = native;
    this.kind = name;
    this.bytesLimit = total;
    this.addressSpace = `cuda:${native.identity}`;
    this.arch = `sm_${major}${minor}`;
    this.members = {
      name,
      computeCapability: Object.freeze({ major, minor }),
      memoryInfo: () => ({ free: openAddon().freeBytes(handle), total }),
    };
  }

  /** For filling new memory from the host. It never waits for another stream. @internal */
  get uploads(): Stream {
    this.#uploads ??= this.takeStream();
    return this.#uploads;
  }

  /** For the buffers that outlive their scopes. @internal */
  get unscoped(): Stream {
    this.#unscoped ??= this.takeStream();
    return this.#unscoped;
  }

  /** An idle stream, which is the caller's until `giveBack` or the client's end. @internal */
  takeStream(): Stream {
    const stream = this.#idle.pop() ?? new Stream(this.native.handle, this.addressSpace);
    this.#streams.add(stream);
    return stream;
  }

  /** Takes back a stream whose work has finished. @internal */
  giveBack(stream: Stream): void {
    if (this.#idle.length < MAX_STREAMS) this.#idle.push(stream);
    else if (this.#streams.delete(stream)) openAddon().release(stream.handle);
  }

  /** Lends a stream until `work` settles, by when it must have finished what it queued. */
  withStream<T>(work: (stream: Stream) => Promise<T>): Promise<T> {
    return this.#activity.perform(undefined, () =>
      this.#loans.run(undefined, () => this.#lend(work)),
    );
  }

  /** Like `withStream`, for work that must take hold of something before this returns. @internal */
  withStreamNow<T>(work: (stream: Stream) => Promise<T>): Promise<T> {
    return this.#activity.perform(undefined, () => this.#lend(work));
  }

  async #lend<T>(work: (stream: Stream) => Promise<T>): Promise<T> {
    const stream = this.takeStream();
    try {
      return await work(stream);
    } finally {
      this.giveBack(stream);
    }
  }

  /** Like `withStream`, for work that blocks. */
  withStreamSync<T>(work: (stream: Stream) => T): T {
    const stream = this.takeStream();
    try {
      return work(stream);
    } finally {
      this.giveBack(stream);
    }
  }

  /** Waits for the streams that are lent, and lets go of the device. @internal */
  dispose(): Promise<void> {
    return this.#activity.close(() => {
      for (const stream of this.#streams) openAddon().release(stream.handle);
      openAddon().release(this.native.handle);
    });
  }
}
