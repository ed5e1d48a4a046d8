// A safetensors header as the format's own writer spells it. Reading that with one pattern is twice
// as fast as `JSON.parse`, which remains the judge of every other spelling.

import { isUtf8 } from 'node:buffer';
import type { Steps } from '@tensorport/core/backend';

/** A string with no escapes, and an integer that a double holds. */
const TEXT = String.raw`[^"\\\0-\x1f]*`;
const SIZE = String.raw`(?:0|[1-9]\d{0,14})`;

const TENSOR = new RegExp(
  String.raw`"(${TEXT})":\{"dtype":("\w{1,16}","shape":\[(?:${SIZE}(?:,${SIZE}){0,7})?\]),"data_offsets":\[(${SIZE}),(${SIZE})\]\}[,}]`,
  'y',
);
const PAIR = `"${TEXT}":"${TEXT}"`;
const OPENING = new RegExp(
  String.raw`^\{(?:"__metadata__":(\{(?:${PAIR}(?:,${PAIR}){0,255})?\}),)?`,
);

/** One tensor's fields. Tensors of one type and shape share a `shape`. */
export type Visit = (
  name: string,
  type: string,
  shape: number[],
  start: number,
  end: number,
) => void;

/** Calls `visit` for each tensor and gives the metadata, or gives undefined at another spelling. */
export function* readPlainHeader(header: Uint8Array, visit: Visit): Steps<object | undefined> {
  if (!isUtf8(header)) return undefined;
  const text = Buffer.from(header.buffer, header.byteOffset, header.length).toString();
  const opening = OPENING.exec(text);
  if (!opening) return undefined;
  const types = new Map<string, { dtype: string; shape: number[] }>();
  let position = opening[0].length;
  for (let count = 1; text[position - 1] !== '}'; count++) {
    TENSOR.lastIndex = position;
    const match = TENSOR.exec(text);
    if (!match) return undefined;
    position = TENSOR.lastIndex;
    const spelling = match[2] as string;
    let type = types.get(spelling);
    if (!type) {
      type = JSON.parse(`{"dtype":${spelling}}`) as { dtype: string; shape: number[] };
      types.set(spelling, type);
    }
    visit(match[1] as string, type.dtype, type.shape, toSize(match[3]), toSize(match[4]));
    if (count % 1024 === 0) yield;
  }
  return /^ *$/.test(text.slice(position)) ? JSON.parse(opening[1] ?? '{}') : undefined;
}

/** `Number` would first hash the digits, to see whether they are an array index. */
function toSize(digits = ''): number {
  let size = 0;
  for (let at = 0; at < digits.length; at++) size = size * 10 + digits.charCodeAt(at) - 48;
  return size;
}
