import type { ModelOptions } from '@tensorport/graph';
import type { OpenWeightsOptions } from '@tensorport/weights-mmap';

/**
 * Options of loading a model.
 * @public
 */
export interface LoadModelOptions extends ModelOptions, OpenWeightsOptions {
  /**
   * Whether the source may be what `model.save` wrote, which may hold machine code. If not, that is a
   * `BAD_FILE`. Default: true only for a file whose name ends in `.tpm`.
   */
  readonly allowSaved?: boolean;
  /**
   * Reads each file whole, and keeps all of it in memory. By default, the weights of a large file that
   * the device has in a form of its own move to a temporary file with no name, as do tables of 64 MiB or more.
   */
  readonly inMemory?: boolean;
  /** Lets an input that is declared a scalar have any shape, as onnxruntime does. Default: false. */
  readonly looseScalars?: boolean;
}
