import { Activity } from '../async/activity.js';
import { Queue } from '../async/queue.js';
import type { Driver } from '../driver.js';
import { closeLimit, openLimit } from '../host/memory-limit.js';
import { Ownership } from './ownership.js';

/** What a client shares with everything that it makes. Only waiting work leads back to it. */
export class Connection {
  readonly activity = new Activity('client');
  readonly ownership = new Ownership();
  readonly compiles = new Queue(1);
  /** The most host memory that the process may have in use for this client to take more. */
  readonly memoryLimit = openLimit(this.activity);
  readonly #runs: readonly Queue[];

  constructor(readonly driver: Driver) {
    this.#runs = driver.devices.map(() => new Queue(driver.compiler?.concurrentRuns ?? 1));
  }

  /** Each device has a queue, so that a busy one holds up no other. */
  runsOn(device: number): Queue {
    return this.#runs[device] as Queue;
  }

  close(): Promise<void> {
    return this.activity.close(() => {
      this.ownership.destroyChildren();
      closeLimit(this.activity);
      return this.driver.dispose();
    });
  }
}
