import type { Random } from './random.js';

/** One reader, and how to make its inputs. */
export interface Target {
  /** Inputs that are whole. */
  samples(): readonly Buffer[];
  /** `donor` is another of the samples. */
  mutate(sample: Buffer, random: Random, donor: Buffer): Uint8Array;
  /** Uses an input as an application would. `folder` is for files that it must lie beside. */
  read(input: Buffer, folder: string): unknown;
}
