import type { AbortOptions } from '@tensorport/core';
import { abortable, invalidArgument, signalOf } from '@tensorport/core/backend';
import { type EventHandle, openAddon } from './addon.js';
import type { CudaEvent } from './api.js';
import type { Claim } from './belongings.js';
import type { Site } from './site.js';
import type { Stream } from './stream.js';

export class RecordedEvent implements CudaEvent {
  readonly #site: Site;
  readonly #handle: EventHandle;
  readonly #claim: Claim;

  constructor(site: Site, stream: Stream) {
    this.#site = site;
    this.#handle = openAddon().recordEvent(stream.handle);
    this.#claim = site.belongings.claim('event', releasing(this.#handle)).heldBy(this);
  }

  static open(event: unknown, subject: string): EventHandle {
    if (typeof event !== 'object' || event === null || !(#handle in event)) {
      throw invalidArgument(subject, 'an event from scope.record()', event);
    }
    event.#claim.check();
    return event.#handle;
  }

  async synchronize(options?: AbortOptions): Promise<void> {
    await this.millisecondsSince(this, options);
  }

  async millisecondsSince(start: CudaEvent, options?: AbortOptions): Promise<number> {
    const signal = signalOf(options);
    const from = RecordedEvent.open(start, 'start');
    const to = RecordedEvent.open(this, 'the event');
    const { gpu } = this.#site;
    if ((start as RecordedEvent).#site.gpu.addressSpace !== gpu.addressSpace) {
      throw invalidArgument('start', `an event of the same GPU, ${gpu.id}`, start);
    }
    // Either event may be disposed once this returns.
    const timing = gpu.withStreamNow((stream) => openAddon().timeEvents(stream.handle, from, to));
    return abortable(timing, signal);
  }

  dispose(): void {
    this.#claim.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

function releasing(handle: EventHandle): () => void {
  return () => openAddon().release(handle);
}
