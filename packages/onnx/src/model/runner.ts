import type { TensorSpec } from '@tensorport/core';
import { quote } from '../errors.js';
import type { Port } from '../read/graph.js';
import type { Frame } from './frame.js';
import type { Signature } from './signature.js';

/** A call whose names and types have been checked. */
export interface Call {
  /** The inputs that it gives, whose values are in `frame`. */
  readonly inputs: readonly TensorSpec[];
  readonly outputs: readonly Port[];
  readonly frame: Frame;
  readonly signal: AbortSignal | undefined;
}

/** A call's shapes as errors show them, such as `"x" [2, 3], "y" [3]`. */
export function describeShapes({ inputs, frame }: Pick<Call, 'inputs' | 'frame'>): string {
  return inputs
    .map(({ name }) => `${quote(name)} [${frame.get(name).shape.join(', ')}]`)
    .join(', ');
}

/** A checked call of `save`. */
export interface SaveRequest {
  readonly path: string;
  readonly signature: Signature;
  /** The largest calls to serve, whose frames have shapes alone. */
  readonly calls: readonly Call[];
  readonly isExact: boolean;
  readonly target: object | undefined;
  readonly signal: AbortSignal | undefined;
}

/** One way to run a model on a client. */
export interface Runner {
  /** Puts the call's outputs in its frame. */
  run(call: Call): Promise<void>;
  /** Compiles for a call whose frame has shapes alone. */
  prepare(call: Call): Promise<void>;
  save(request: SaveRequest): Promise<void>;
  /** Called as disposal starts, for a runner whose calls may never end by themselves. */
  windDown?(): void;
  /** Called once, when no other call is under way. */
  dispose(): Promise<void>;
}
