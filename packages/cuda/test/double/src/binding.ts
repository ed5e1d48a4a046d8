import { createRequire } from 'node:module';

/** The functions of native/cuda_double.h, which documents them. */
export interface Binding {
  recordMisuse(): void;
  takeMisuse(): string;
  liveResources(): string;
  failCall(name: string, error: number, skip: number, times: number): void;
  faultNextKernel(error: number): void;
  setDelay(microseconds: number): void;
  setMemory(bytes: number): void;
  hold(held: 0 | 1): void;
  resetControls(): void;
  count(name: string): number;
  imageKey(image: Buffer): string;
  /** The name of a CUresult, or '' if it has none. */
  errorName(error: number): string;
}

/** Loads the addon, and the double with it. */
export function loadBinding(path: string): Binding {
  return createRequire(import.meta.url)(path);
}
