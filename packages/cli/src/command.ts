import type { Failure } from './failure.js';
import type { Progress } from './terminal/progress.js';

/** What every command is given. */
export interface Context {
  /** Aborts when the process is told to end. */
  readonly signal: AbortSignal;
  readonly progress: Progress;
  /** Prints text as it comes, ahead of the report. It keeps its line breaks and tabs. */
  stream(text: string): void;
  /** Resolves at the next SIGINT or SIGTERM, which then leaves the command to end by itself. */
  toldToEnd(): Promise<void>;
}

/** What a command has to say. Commands print nothing themselves, so all text is escaped in one place. */
export interface Report {
  /** For `--json`. A string is JSON already, on one line. */
  readonly json: object | string;
  readonly lines: readonly string[];
  /** Set if the report is worth printing, and the command has failed all the same. */
  readonly failure?: Failure | undefined;
}
