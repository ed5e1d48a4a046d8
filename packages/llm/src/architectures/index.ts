import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import type { Dialect, Format } from '../checkpoint/checkpoint.js';
import type { Architecture } from './architecture.js';
import { gemma2, gemma3 } from './gemma.js';
import { gpt2 } from './gpt2.js';
import { llama, mistral, mixtral, smolLm3 } from './llama.js';
import { phi3 } from './phi3.js';
import { qwen2, qwen3 } from './qwen.js';
import { qwen2Moe, qwen3Moe } from './qwen-moe.js';

export const ARCHITECTURES: readonly Architecture[] = [
  gemma2,
  gemma3,
  gpt2,
  llama,
  mistral,
  mixtral,
  phi3,
  qwen2,
  qwen2Moe,
  qwen3,
  qwen3Moe,
  smolLm3,
];

/** The architecture that the file at `path` calls `name`. */
export function architectureOf(name: string, format: Format, path: string): Architecture {
  return architectureAmong(ARCHITECTURES, name, format, path);
}

export function architectureAmong<D extends Dialect>(
  all: readonly D[],
  name: string,
  format: Format,
  path: string,
): D {
  const namesOf = ({ modelTypes, gguf }: Dialect): readonly string[] =>
    format === 'folder' ? modelTypes : gguf ? [gguf.name] : [];
  const found = all.find((architecture) => namesOf(architecture).includes(name));
  if (found) return found;
  const known = all.flatMap(namesOf).join(', ');
  throw new TensorportError(
    'UNSUPPORTED',
    `${path} has the architecture ${quote(name)}, but the known ones are ${known}.`,
    { fix: 'An export of the model to ONNX may run.' },
  );
}
