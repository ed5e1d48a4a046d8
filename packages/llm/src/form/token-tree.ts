// A vocabulary as a tree of bytes, in which tokens share their first bytes.

import type { Vocabulary } from '../text/tokenizer.js';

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

/** `members` have bytes, and `none` is no token's number. */
export function growTree(
  vocabulary: Vocabulary,
  members: readonly number[],
  none: number,
): TokenTree {
  const all = Buffer.from(vocabulary.bytes).toString('latin1');
  const texts = Array.from(vocabulary.ends, (end, token) =>
    all.slice(vocabulary.ends[token - 1] ?? 0, end),
  );
  const textOf = (token: number): string => texts[token] as string;
  const sorted = members.toSorted((a, b) =>
    textOf(a) < textOf(b) ? -1 : Number(textOf(a) > textOf(b)),
  );
  const bytes = new Uint8Array(all.length);
  const [depths, skips, tokens] = [0, 0, 0].map(() => new Uint32Array(all.length)) as [
    Uint32Array,
    Uint32Array,
    Uint32Array,
  ];
  const twins: [number, number][] = [];
  const path: number[] = [];
  let [count, height] = [0, 0];
  tokens.fill(none);
  for (const token of sorted) {
    const text = textOf(token);
    let shared = 0;
    while (shared < path.length && bytes[path[shared] as number] === text.charCodeAt(shared))
      shared++;
    while (path.length > shared) skips[path.pop() as number] = count;
    for (let depth = shared; depth < text.length; depth++) {
      bytes[count] = text.charCodeAt(depth);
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
