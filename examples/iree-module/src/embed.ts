// Prints a saved BERT model's hidden states for some tokens. It needs no compiler.

import { hostTensor, TensorportError } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';

const [path = 'model.tpm', ...tokens] = process.argv.slice(2);
const row = (values: readonly number[]) => hostTensor('int64', [1, values.length], values);

try {
  await using model = await loadModel(path);
  using outputs = await model.run({
    input_ids: row(tokens.map(Number)),
    attention_mask: row(tokens.map(() => 1)),
    token_type_ids: row(tokens.map(() => 0)),
  });
  console.log((await outputs.last_hidden_state?.read())?.join(' '));
} catch (error) {
  if (!(error instanceof TensorportError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
