import { fetchModelFolder } from '@tensorport/hub';
import { convertToGguf } from './llama-cpp.js';

export { convertToGguf, llamaCppTool, nodeLlamaCpp, whyNoLlamaCpp } from './llama-cpp.js';

export type SmolSize = '135M' | '360M';

/** SmolLM2's instructed model, as a Hugging Face folder. */
export function smolFolder(size: SmolSize = '135M'): Promise<string> {
  return fetchModelFolder(`HuggingFaceTB/SmolLM2-${size}-Instruct`, [
    'config.json',
    'generation_config.json',
    'model.safetensors',
    'tokenizer.json',
    'tokenizer_config.json',
  ]);
}

/** The same as llama.cpp converts and quantizes it, to a type such as `q4_0`. */
export async function smolGguf(type: string, size: SmolSize = '135M'): Promise<string> {
  return convertToGguf(await smolFolder(size), type);
}
export { exportToOnnx, forTransformersJs, type OnnxExporter } from './onnx.js';
