import { InputError } from '@tensorport/command-line';
import { type HostTensor, hostTensor } from '@tensorport/core';
import type { Model } from '@tensorport/onnx';
import { type Batch, intoBatches } from './batches.js';
import type { Tokens } from './tokenizer.js';

/** One vector of length 1 for each text, in order. Texts that mean alike point alike. */
export async function embed(model: Model, texts: readonly Tokens[]): Promise<number[][]> {
  const vectors = new Array<number[]>(texts.length);
  for (const batch of intoBatches(texts)) {
    // The run happens off the event loop, and `using` frees its outputs at the end of the block.
    using outputs = await model.run(feedsFor(model, batch));
    const states = outputs.last_hidden_state ?? outputs.token_embeddings;
    const width = states?.shape[2];
    if (!states || !width) {
      throw new InputError(
        'The model has no last_hidden_state output of [batch, tokens, width]. Use a text embedding model.',
      );
    }
    const values = await states.as('float32').read();

    for (const [row, { index, ids }] of batch.rows.entries()) {
      // A text's own tokens, those under the mask, come first in its row. The rest is padding.
      const start = row * batch.shape[1] * width;
      vectors[index] = normalize(mean(values.subarray(start, start + ids.length * width), width));
    }
  }
  return vectors;
}

function feedsFor(model: Model, { shape, ids, mask }: Batch): Record<string, HostTensor> {
  const hasTokenTypes = model.inputs.some((input) => input.name === 'token_type_ids');
  return {
    input_ids: hostTensor('int64', shape, ids),
    attention_mask: hostTensor('int64', shape, mask),
    ...(hasTokenTypes && {
      token_type_ids: hostTensor('int64', shape, new Int32Array(ids.length)),
    }),
  };
}

/** The mean row of a matrix that is `width` wide. */
function mean(matrix: Float32Array, width: number): number[] {
  const rows = matrix.length / width;
  return Array.from({ length: width }, (_, column) => {
    let sum = 0;
    for (let row = 0; row < rows; row++) sum += matrix[row * width + column] ?? 0;
    return sum / rows;
  });
}

function normalize(vector: readonly number[]): number[] {
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}
