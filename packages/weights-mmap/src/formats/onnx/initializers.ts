import type { Steps } from '@tensorport/core/backend';
import type { ExternalData } from '../../api.js';
import type { Files } from '../../files.js';
import type { MappedFile } from '../../mapped-file.js';
import type { Contents } from '../contents.js';
import { ModelFile } from './model-file.js';
import type { Message } from './protobuf.js';
import { readPairs, readTensor, type StoredTensor } from './tensor.js';

const MODEL = { metadata: 14 } as const;
const GRAPH = { initializer: 5 } as const;

/** The initializers of a model's main graph. */
export async function readInitializers(
  file: MappedFile,
  files: Files,
  externalData: ExternalData | undefined,
): Promise<Contents> {
  const model = new ModelFile(file, files, externalData);
  const { tensors, metadata } = await model.parse('safetensors, GGUF or ONNX', read);
  return { format: 'onnx', entries: await model.locateAll(tensors), metadata };
}

function* read(
  model: Message,
  graph: Message,
): Steps<{ tensors: StoredTensor[]; metadata: Record<string, string> }> {
  const tensors: StoredTensor[] = [];
  for (const tensor of graph.messages(GRAPH.initializer)) {
    tensors.push(yield* readTensor(tensor));
    yield;
  }
  return { tensors, metadata: yield* readPairs(model, MODEL.metadata) };
}
