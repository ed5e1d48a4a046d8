/** The first is the default. */
export const BACKENDS = ['cpu', 'pjrt', 'iree'] as const;

/** How long the cases go on, and where. */
export interface Settings {
  readonly backend: (typeof BACKENDS)[number];
  readonly runs: number;
  readonly loads: number;
  readonly seconds: number;
  readonly seed: number;
}

export interface Verdict {
  /** What was measured, in one line. */
  readonly figures: string;
  /** The conditions that do not hold. */
  readonly failures: readonly string[];
}
