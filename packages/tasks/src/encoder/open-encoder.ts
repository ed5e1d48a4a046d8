import { TensorportError } from '@tensorport/core';
import type { LocalModel } from '../local-model.js';
import { encoderOver } from './calls.js';
import type { Encoder, EncoderOptions } from './encoder.js';
import type { Runner } from './runner.js';

const PROBE_LENGTH = 4;

/** Opens a model that reads whole texts, from its ONNX file or else from its folder's safetensors. */
export async function openEncoder(model: LocalModel, options: EncoderOptions): Promise<Encoder> {
  const runner = await openRunner(model, options);
  try {
    // One run packs the weights, and shows a width that the file may leave open.
    const tokens = new Uint32Array(Math.min(PROBE_LENGTH, runner.maxLength ?? Infinity));
    const row = await runner.run([{ tokens }], options.signal);
    return encoderOver(runner, row.length);
  } catch (error) {
    await runner[Symbol.asyncDispose]();
    throw error;
  }
}

async function openRunner({ folder, file }: LocalModel, options: EncoderOptions): Promise<Runner> {
  if (file === undefined)
    return (await import('./built-runner.js')).openBuiltRunner(folder, options);
  if (/\.gguf$/i.test(file)) {
    throw new TensorportError(
      'UNSUPPORTED',
      `${file} is a GGUF file, which can only generate text.`,
      {
        fix: "Use the model's safetensors, or its export to ONNX.",
      },
    );
  }
  return (await import('./onnx-runner.js')).openOnnxRunner(folder, file, options);
}
