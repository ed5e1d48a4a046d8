import type { ChildPeer } from '../sides/child.js';
import { startPythonPeer } from '../sides/python.js';

/** One side's turn at opening a file. */
export interface Turn {
  /** The median time to open and close it. */
  readonly ms: number;
  readonly tensors: number;
}

/** Python's `safe_open`, which is asked for a path. */
export type SafeOpen = ChildPeer<string, Turn>;

export function startSafeOpen(): Promise<SafeOpen> {
  return startPythonPeer('formats', 'safe_open.py');
}
