import type {
  AbortOptions,
  Client,
  HostTensor,
  RunOptions,
  Tensor,
  TensorSpec,
} from '@tensorport/core';
import type { Feed, ModelValue, ValueSpec } from './values.js';

/**
 * The shape of each input, by name.
 * @public
 */
export type Shapes = Readonly<Record<string, readonly number[]>>;

/**
 * The least, the most common and the greatest shape of inputs that vary, by name.
 * @public
 */
export type ShapeRanges = Readonly<
  Record<string, Readonly<Record<'min' | 'opt' | 'max', readonly number[]>>>
>;

/**
 * Options of loading a model, in any format.
 * @public
 */
export interface ModelOptions extends AbortOptions {
  /** Where the model runs. Default: one client from `createClient()`, which all such models share. */
  readonly client?: Client;
  /**
   * For a client that takes ONNX itself, as TensorRT does: one plan then serves these ranges. Without
   * them, each new shape costs a build. Other clients need none, and take any shape.
   */
  readonly shapes?: ShapeRanges;
  /**
   * An integer that makes random operators repeat from load to load. Each run still draws other values
   * than the one before. A node's own `seed` attribute takes its place. Default: a random one.
   */
  readonly seed?: number;
  /**
   * `bfloat16` lets a client with a kernel for it round the operands of float32 layers to 8 significant
   * bits. Sums, inputs and outputs stay float32. Default: `float32`.
   */
  readonly precision?: 'float32' | 'bfloat16';
  /** The most runs that may be unfinished at once. One more is `LIMIT_EXCEEDED`. Default: 10,000. */
  readonly queueLimit?: number;
}

/**
 * Options of running a model.
 * @public
 */
export interface ModelRunOptions extends RunOptions {
  /** The outputs to compute, by name. Default: all. */
  readonly outputs?: readonly string[];
}

/**
 * Options of saving a model.
 * @public
 */
export interface SaveModelOptions extends AbortOptions {
  /**
   * For a client that compiles: one or more largest shapes. Each costs a compile, and a call runs on the
   * smallest that fits. On cpu they are not needed, and the file takes any shape.
   */
  readonly shapes?: readonly Shapes[];
  /** True saves for just these shapes, for a model whose smaller sizes need too many programs. */
  readonly exact?: boolean;
  /** Another processor to compile for, in the client's terms: `{ cpu: 'x86-64-v3' }` on IREE. */
  readonly target?: object;
}

/**
 * A model on a client. By default its type says that it has only tensors of numbers. One with strings,
 * sequences or maps is an {@link AnyModel}.
 * @public
 */
export interface Model<
  Outputs = Record<string, Tensor>,
  Input = Tensor | HostTensor,
  Spec = TensorSpec,
> extends AsyncDisposable {
  readonly client: Client;
  /** What `run` needs. A size given as a name may differ from call to call. */
  readonly inputs: readonly Spec[];
  readonly outputs: readonly Spec[];
  /**
   * Runs off the event loop. A client that compiles may first do so for these shapes. Host inputs are copied
   * before this returns. Disposing the result disposes every tensor in it.
   */
  run(
    feeds: Readonly<Record<string, Input>>,
    options?: ModelRunOptions,
  ): Promise<Outputs & Disposable>;
  /**
   * Packs the weights, and compiles if the client does, ahead of the first run with these shapes. It stops
   * at a loop, at a sequence or a map, and where a shape or a branch depends on a value.
   */
  warmUp(shapes: readonly Shapes[], options?: AbortOptions): Promise<void>;
  /**
   * Writes one file that `loadModel` opens on this backend with no compiler. If it
   * fails or is interrupted, a file that was at `path` stays whole. End the name in `.tpm`:
   * any other loads only with `allowSaved`, and one that ends in `.onnx` is refused.
   */
  save(path: string | URL, options?: SaveModelOptions): Promise<void>;
  /**
   * Refuses new work, finishes what it accepted, then frees the weights. Outputs stay valid. A loop
   * that may never end gets 10,000 more iterations, and its run then fails with `DISPOSED`.
   */
  dispose(): Promise<void>;
}

/**
 * A model that may take and give values of every kind. `Outputs` may say what it gives, by name.
 * @public
 */
export type AnyModel<Outputs = Record<string, ModelValue>> = Model<Outputs, Feed, ValueSpec>;
