/** What the command line chose. */
export interface Settings {
  /** How many turns each side gets. */
  readonly rounds: number;
  /** Where models run. Default: on the client that `loadModel` starts by itself. */
  readonly backend?: string;
  /** Which of the zoo's models or the chat models to measure. Default: all. */
  readonly only?: RegExp;
}

/** The most that a measurement may be: our figure over the peer's, or our figure itself. */
export interface Goal {
  readonly of: 'ratio' | 'ours';
  readonly atMost: number;
  /** A figure that is no more than this above the peer's meets the goal too. */
  readonly orMore?: number;
}

/** A model's matrix products and convolutions, and how many of them our kernels do. */
export interface Products {
  readonly all: number;
  readonly onKernels: number;
}

/** One row of the results. Lower is better. */
export interface Measurement {
  readonly name: string;
  readonly unit: 'ms' | 'µs' | 'MB' | 'count';
  /**
   * How the rounds become one figure. A goal that says "never" takes the worst. `paired` is for rounds
   * that each do other work: its ratio is the median of theirs.
   */
  readonly summary: 'median' | 'worst' | 'paired';
  /** One figure for each round. */
  readonly ours: readonly number[];
  readonly peer?: readonly number[];
  /** What `peer` measures, where that is not onnxruntime-node. */
  readonly peerName?: string;
  readonly goal?: Goal;
  /** The largest difference between the two sides' outputs, from `checkAgreement`. */
  readonly difference?: number;
  /** What the outputs were held to, in place of the usual tolerance. */
  readonly leastCosine?: number;
  /** The float32 operations in one call that takes milliseconds, for its share of the CPU's peak. */
  readonly operations?: number;
  /** Those in the traces that this measurement led to, if any. */
  readonly products?: Products;
  readonly note?: string;
}

/** A kind of measurement. Each has a file in cases/, and a line in cases/index.ts. */
export interface Case {
  /** What selects it on the command line. */
  readonly name: string;
  readonly description: string;
  measure(settings: Settings): AsyncIterable<Measurement>;
}
