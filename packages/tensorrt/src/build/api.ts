import type { AbortOptions, Resource } from '@tensorport/core';
import type { LibraryOptions } from '../library.js';

/**
 * Host memory that TensorRT allocated, such as a plan. `dispose()` frees it, and so does garbage
 * collection once neither it nor a view is reachable.
 * @public
 */
export interface HostBuffer extends Resource {
  /** In bytes. */
  readonly size: number;
  /** A view of the memory, not a copy. `dispose()` empties it, so await whatever reads it first. */
  readonly bytes: Uint8Array;
}

/**
 * The shapes that a plan takes for an input. For an input that holds a shape, they are its values.
 * @public
 */
export interface ShapeRange {
  readonly min: readonly number[];
  /** The one that the plan is tuned for. */
  readonly opt: readonly number[];
  readonly max: readonly number[];
}

/**
 * A range for each dynamic input, by name.
 * @public
 */
export type ShapeProfile = Readonly<Record<string, ShapeRange>>;

/**
 * How far one of TensorRT's phases has come.
 * @public
 */
export interface BuildProgress {
  readonly phase: string;
  /** The phase that this one is a part of. */
  readonly parent?: string;
  /** Steps, from 0 to `total`. */
  readonly completed: number;
  readonly total: number;
}

/**
 * A line of TensorRT's log.
 * @public
 */
export interface LogEntry {
  readonly severity: 'error' | 'warning' | 'info';
  readonly message: string;
}

/**
 * Options of building a plan.
 * @public
 */
export interface BuildPlanOptions extends AbortOptions, LibraryOptions {
  /** One profile, or several. A model with dynamic inputs needs one. */
  readonly shapes?: ShapeProfile | readonly ShapeProfile[];
  /** The most scratch memory that a layer may use. Default: TensorRT's. */
  readonly workspaceBytes?: number;
  /** From 0, the quickest build, to 5. Default: 3. */
  readonly optimizationLevel?: number;
  /** The GPUs to build for, such as `['8.6', '8.9']`. Only TensorRT-RTX takes it. */
  readonly computeCapabilities?: readonly string[];
  /** The folder of the model's external data. Default: the model's own, if it is a file. */
  readonly externalData?: string | URL;
  /** What it throws is ignored. */
  readonly onProgress?: (progress: BuildProgress) => void;
  /** What it throws is ignored. */
  readonly onLog?: (entry: LogEntry) => void;
}
