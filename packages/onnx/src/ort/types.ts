import type { Steps } from '@tensorport/core/backend';
import { badFile } from '@tensorport/graph';
import { Copy } from './copy.js';
import {
  DIMENSION,
  MAP_TYPE,
  SEQUENCE_TYPE,
  SHAPE,
  SIZE,
  TENSOR_TYPE,
  TYPE,
  VALUE,
} from './schema.js';

const TYPE_KINDS = { tensor: 1, sequence: 2, map: 3 } as const;
const SIZE_KINDS = { value: 1, name: 2 } as const;

/** A value's name and its type. */
export function* value(copy: Copy): Steps {
  copy.text(VALUE.name);
  yield* copy.table(VALUE.type, type);
}

function type(copy: Copy): Steps {
  const kind = copy.from.uint8(TYPE.kind.slot);
  if (kind === TYPE_KINDS.tensor) return copy.table(TYPE.tensor, tensorType);
  if (kind === TYPE_KINDS.sequence) return copy.table(TYPE.sequence, sequenceType);
  if (kind === TYPE_KINDS.map) return copy.table(TYPE.map, mapType);
  throw badFile(`it has a type of the unknown kind ${kind}`);
}

function* tensorType(copy: Copy): Steps {
  copy.int32(TENSOR_TYPE.element);
  yield* copy.table(TENSOR_TYPE.shape, (shape) => shape.leaves(SHAPE.dims, dimension));
}

function sequenceType(copy: Copy): Steps {
  return copy.table(SEQUENCE_TYPE.item, type);
}

function* mapType(copy: Copy): Steps {
  copy.int32(MAP_TYPE.key);
  yield* copy.table(MAP_TYPE.value, type);
}

function dimension({ from, to }: Copy): void {
  const size = from.table(DIMENSION.size.slot);
  if (!size) return;
  const kind = size.uint8(SIZE.kind.slot);
  if (kind === SIZE_KINDS.value) new Copy(size, to).int64(SIZE.value);
  if (kind === SIZE_KINDS.name) new Copy(size, to).text(SIZE.name);
}
