import type { Steps } from '@tensorport/core/backend';
import { badFile } from '@tensorport/graph';
import type { Copy } from './copy.js';
import { ENTRY, SPARSE_TENSOR, TENSOR } from './schema.js';

/** What the translated model calls the .ort file. No file of this name is ever opened. */
export const WEIGHTS_LOCATION = 'weights.ort';

/** A smaller initializer may decide a shape, which some readers need to find in the model itself. */
const LEAST_EXTERNAL_BYTES = 4096;
const STRING_TYPE = 8;
const EXTERNAL = 1;

/** A tensor with its elements in it. With `leastExternal`, one of so many bytes stays where it is. */
export function* tensor(copy: Copy, leastExternal: number = Infinity): Steps {
  const { from, to } = copy;
  if (from.has(TENSOR.externalOffset.slot) && from.int64(TENSOR.externalOffset.slot) >= 0) {
    throw badFile('it keeps a tensor in another file, as only a checkpoint of training may');
  }
  copy.text(TENSOR.name);
  copy.int32(TENSOR.type);
  yield* copy.int64s(TENSOR.dims);
  if (from.int32(TENSOR.type[0]) === STRING_TYPE) return yield* copy.texts(TENSOR.strings);
  const [slot, field] = TENSOR.bytes;
  const bytes = from.numbers(slot, 1);
  if (bytes.length < leastExternal) return to.bytes(field, bytes);
  const place = { location: WEIGHTS_LOCATION, offset: from.offsetOf(bytes), length: bytes.length };
  for (const [key, value] of Object.entries(place)) {
    yield* to.leaf(TENSOR.externalData.field, () => {
      to.string(ENTRY.key[1], key);
      to.string(ENTRY.value[1], `${value}`);
    });
  }
  to.integer(TENSOR.location.field, EXTERNAL);
}

export function initializer(copy: Copy): Steps {
  return tensor(copy, LEAST_EXTERNAL_BYTES);
}

export function* sparseTensor(copy: Copy): Steps {
  yield* copy.table(SPARSE_TENSOR.values, tensor);
  yield* copy.table(SPARSE_TENSOR.indices, tensor);
  yield* copy.int64s(SPARSE_TENSOR.dims);
}
