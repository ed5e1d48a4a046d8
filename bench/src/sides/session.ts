import type { HostTensor } from '@tensorport/core';

/** A model's inputs, by name. */
export type Feeds = Readonly<Record<string, HostTensor>>;

/** An output that has been read into JavaScript. */
export interface Output {
  readonly shape: readonly number[];
  readonly data: ArrayLike<number | bigint>;
}

/** A model's outputs, by name. */
export type Outputs = Readonly<Record<string, Output>>;

/** A loaded model. Both sides do the same work in a run: from host arrays to host arrays. */
export interface Session extends AsyncDisposable {
  /** Gives the outputs with these names, or else all. */
  run(feeds: Feeds, names?: readonly string[]): Promise<Outputs>;
}

/** tensorport, or onnxruntime-node. */
export type Side = 'ours' | 'peer';
