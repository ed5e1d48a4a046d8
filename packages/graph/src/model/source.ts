import { quote } from '../errors.js';
import type { Frame } from '../executor/frame.js';
import type { Port, Stage } from '../executor/plan.js';
import type { InputSpec, Signature } from './signature.js';

/** A call whose names and types have been checked. */
export interface Call {
  /** The inputs that it gives, whose values are in `frame`. */
  readonly inputs: readonly InputSpec[];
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

/** Where a model's stages come from: a tracer, a saved file, or a client that takes the file itself. */
export interface ModelSource {
  /** Whether its stages read `RANDOM_KEY`. */
  readonly draws: boolean;
  firstStage(call: Call): Stage | Promise<Stage>;
  save(request: SaveRequest): Promise<void>;
  /** Called once, when no other call is under way. */
  dispose(): Promise<void>;
}
