import { MAX_TOKENS, type Tokens } from './tokenizer.js';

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

/** Sorted by length, texts need little padding. A batch has at most `MAX_TOKENS` places. */
export function* intoBatches(texts: readonly Tokens[]): Generator<Batch> {
  const rows = texts.map(({ ids }, index) => ({ index, ids }));
  rows.sort((a, b) => b.ids.length - a.ids.length);
  for (let start = 0; start < rows.length; ) {
    const { length } = (rows[start] as Row).ids;
    const height = Math.min(Math.floor(MAX_TOKENS / length), rows.length - start);
    yield pad(rows.slice(start, start + height), [height, length]);
    start += height;
  }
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
