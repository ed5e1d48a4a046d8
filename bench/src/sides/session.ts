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

/** For each output that a run hands on, the input that takes it in the next run. */
export type Links = Readonly<Record<string, string>>;

/** Runs that follow one another, such as a decoder's steps. What they hand on is never read. */
export interface Series extends Disposable {
  run(feeds: Feeds): Promise<Outputs>;
}

/** A loaded model. Both sides do the same work in a run: from host arrays to host arrays. */
export interface Session extends AsyncDisposable {
  /** Gives the outputs with these names, or else all. */
  run(feeds: Feeds, names?: readonly string[]): Promise<Outputs>;
  /** `first` is what the first run takes in place of another's outputs. */
  series(first: Feeds, links: Links): Series;
}

/** tensorport, or onnxruntime-node. */
export type Side = 'ours' | 'peer';
