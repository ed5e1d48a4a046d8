import type { AbortOptions } from '@tensorport/core';

/**
 * Where progress is shown, if it is a terminal.
 * @public
 */
export type ProgressStream = NodeJS.WritableStream & { readonly isTTY?: boolean };

/**
 * Options of fetching from the hub.
 * @public
 */
export interface FetchOptions extends AbortOptions {
  /** A branch, a tag or a commit. Default: `main`. */
  readonly revision?: string;
  /** Default: stderr. */
  readonly progress?: ProgressStream;
}

/**
 * A repository's files at one commit. The hub is asked only for what the cache cannot answer.
 * @public
 */
export interface Snapshot {
  /** Whether the repository has this file. It downloads nothing. */
  has(path: string): Promise<boolean>;
  /** The paths of all its files, or of the cached ones where no listing can be had. */
  list(): Promise<readonly string[]>;
  /** The paths of all its files, if those are known without asking the hub. */
  listIfKnown(): Promise<readonly string[] | undefined>;
  /** Downloads these files at once, and gives a folder that is laid out as the repository is. */
  fetch(paths: readonly string[]): Promise<string>;
}
