import { MAX_TOKENS, type Tokens } from './tokenizer.js';

const SHORTEST_ROW = 32;

/** A text's token ids, and its place among all the texts. */
interface Row {
  readonly index: number;
  readonly ids: readonly number[];
}

/** Texts of about one length, padded into a rectangle. */
export interface Batch {
  readonly rows: readonly Row[];
  readonly shape: readonly [rows: number, length: number];
  readonly ids: Int32Array;
  /** 1 for a text's own tokens, and 0 for padding. */
  readonly mask: Int32Array;
}

/**
 * A short-lived program has no time to gain from many variants. So every batch has `MAX_TOKENS`
 * places, in rows whose length is a power of two: five compiles at most, whatever the texts.
 */
export function* intoBatches(texts: readonly Tokens[]): Generator<Batch> {
  const all = texts.map(({ ids }, index) => ({ index, ids }));
  for (let length = SHORTEST_ROW; length <= MAX_TOKENS; length *= 2) {
    const rows = all.filter(({ ids }) => paddedLength(ids.length) === length);
    const height = MAX_TOKENS / length;
    for (let start = 0; start < rows.length; start += height) {
      yield pad(rows.slice(start, start + height), [height, length]);
    }
  }
}

function paddedLength(length: number): number {
  return Math.max(SHORTEST_ROW, 2 ** Math.ceil(Math.log2(length)));
}

function pad(rows: readonly Row[], shape: Batch['shape']): Batch {
  const [height, length] = shape;
  const ids = new Int32Array(height * length);
  const mask = new Int32Array(height * length);
  for (const [position, row] of rows.entries()) {
    const start = position * length;
    ids.set(row.ids, start);
    mask.fill(1, start, start + row.ids.length);
  }
  return { rows, shape, ids, mask };
}
