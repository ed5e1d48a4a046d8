// GGUF's block types in primitives, which is what they mean. A client with a kernel for one never expands it.

import { GGML_TYPES } from '@tensorport/core/backend';
import { type Coding, reshape, sizeOf, type Value } from '@tensorport/graph/ir';
import { INDEXED } from './indexed.js';
import { LINEAR } from './linear.js';

const CODINGS = new Map<string, Coding>();

for (const { name, blockElements, blockBytes } of Object.values(GGML_TYPES)) {
  const layout = LINEAR[name] ?? INDEXED[name];
  if (!layout) continue;
  CODINGS.set(name, {
    name,
    decode([bytes], depth) {
      const rowCount = sizeOf(bytes as Value, 0);
      const blocks = reshape(bytes as Value, [rowCount, depth / blockElements, blockBytes]);
      return reshape(layout(blocks), [rowCount, depth]);
    },
  });
}

/** The coding of a type such as `Q4_K`, whose one part is uint8 `[rows, bytes of a row]`. */
export function blockCoding(type: string): Coding | undefined {
  return CODINGS.get(type);
}
