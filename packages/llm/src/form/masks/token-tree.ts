// Tokens as a tree of bytes, in which they share their first bytes.

import type { Vocabulary } from '../../text/tokenizer.js';

/** The nodes are in the order of a walk by depth, so a node's descendants follow it. */
export interface TokenTree {
  readonly bytes: Uint8Array;
  /** 0 for a token's first byte. */
  readonly depths: Uint32Array;
  /** The first node that is not a descendant. */
  readonly skips: Uint32Array;
  /** The token that ends at a node, or else `none`. */
  readonly tokens: Uint32Array;
  /** Pairs of a token and an earlier one with the same bytes, which alone is in the tree. */
  readonly twins: readonly (readonly [number, number])[];
  readonly height: number;
}

export function bytesOfToken({ bytes, ends }: Vocabulary, token: number): Uint8Array {
  return bytes.subarray(ends[token - 1] ?? 0, ends[token] ?? 0);
}

export function lengthOfToken({ ends }: Vocabulary, token: number): number {
  return (ends[token] as number) - (ends[token - 1] ?? 0);
}

/** In the order of their bytes. */
export function sortTokens({ bytes, ends }: Vocabulary, tokens: readonly number[]): number[] {
  return tokens.toSorted((a, b) => {
    let [left, right] = [ends[a - 1] ?? 0, ends[b - 1] ?? 0];
    const [leftEnd, rightEnd] = [ends[a] as number, ends[b] as number];
    for (; left < leftEnd && right < rightEnd; left++, right++) {
      if (bytes[left] !== bytes[right]) return (bytes[left] as number) - (bytes[right] as number);
    }
    return leftEnd - left - (rightEnd - right);
  });
}

/** The tokens are sorted and have bytes. `none` is no token's number. */
export function growTree(
  vocabulary: Vocabulary,
  sorted: readonly number[],
  none: number,
): TokenTree {
  const room = sorted.reduce((sum, token) => sum + lengthOfToken(vocabulary, token), 0);
  const bytes = new Uint8Array(room);
  const depths = new Uint32Array(room);
  const skips = new Uint32Array(room);
  const tokens = new Uint32Array(room).fill(none);
  const twins: [number, number][] = [];
  const path: number[] = [];
  let [count, height] = [0, 0];
  for (const token of sorted) {
    const text = bytesOfToken(vocabulary, token);
    let shared = 0;
    while (shared < path.length && bytes[path[shared] as number] === text[shared]) shared++;
    while (path.length > shared) skips[path.pop() as number] = count;
    for (let depth = shared; depth < text.length; depth++) {
      bytes[count] = text[depth] as number;
      depths[count] = depth;
      path.push(count++);
    }
    if (shared < text.length) tokens[count - 1] = token;
    else twins.push([token, tokens[count - 1] as number]);
    height = Math.max(height, text.length);
  }
  for (const node of path) skips[node] = count;
  return {
    bytes: bytes.slice(0, count),
    depths: depths.slice(0, count),
    skips: skips.slice(0, count),
    tokens: tokens.slice(0, count),
    twins,
    height,
  };
}
