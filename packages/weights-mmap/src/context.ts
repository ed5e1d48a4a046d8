import type { Resource } from '@tensorport/core';
import { abortable, pathOf, signalOf } from '@tensorport/core/backend';
import type { MapOptions, Mapping, OpenWeightsOptions, Weights } from './api.js';
import { copyLimit } from './files.js';
import { MappingTable } from './mapping-table.js';
import { openIn } from './open.js';

/**
 * Maps each file once, however its path is spelled. A file that was replaced gets a new mapping.
 * @public
 */
export class WeightsContext implements Resource {
  readonly #table = new MappingTable('context');

  /** The mapping of any file. */
  async map(path: string | URL, options?: MapOptions): Promise<Mapping> {
    const signal = signalOf(options);
    return abortable(this.#table.map(pathOf(path, 'the file'), copyLimit(options)), signal);
  }

  /** Like `openWeights`, but the mappings are this context's, and last until it is cleared. */
  async open(path: string | URL, options?: OpenWeightsOptions): Promise<Weights> {
    return openIn(this.#table, path, options);
  }

  /** Releases every mapping. Views and tensors that are still held keep their memory. */
  clear(): void {
    this.#table.clear();
  }

  /** Like `clear`, and refuses any later use. */
  dispose(): void {
    this.#table.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
