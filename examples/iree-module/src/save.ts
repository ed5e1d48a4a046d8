// Compiles a BERT model for up to 2 texts of 32 tokens, and saves it with its weights.

import { createClient } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';

const [source = 'model.onnx', path = 'model.tpm'] = process.argv.slice(2);

await using client = await createClient('iree');
await using model = await loadModel(source, { client });
const largest = Object.fromEntries(model.inputs.map(({ name }) => [name, [2, 32]]));
await model.save(path, { shapes: [largest] });
