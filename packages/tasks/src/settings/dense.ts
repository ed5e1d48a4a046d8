// sentence-transformers' Dense module. It sees one row a text, so plain JavaScript is enough.

import { TensorportError, toFloat32 } from '@tensorport/core';
import { inSlices, type Steps } from '@tensorport/core/backend';
import { damaged } from '@tensorport/llm/tools';
import * as v from 'valibot';
import { activationNamed } from './activations.js';
import { type Module, moduleFile, moduleSettings, unsupportedModule } from './modules.js';

const PRODUCTS_PER_STEP = 1 << 19;
const VECTOR = 'sentence_embedding';

const Form = v.object({
  in_features: v.number(),
  out_features: v.number(),
  bias: v.optional(v.boolean(), true),
  activation_function: v.optional(v.string(), 'Tanh'),
  use_residual: v.optional(v.boolean(), false),
  module_input_name: v.nullish(v.string(), VECTOR),
  module_output_name: v.nullish(v.string(), VECTOR),
});

/** What follows a pooling. It leaves its input as it is. */
export interface VectorStep {
  readonly width: number;
  apply(vector: Float32Array): Steps<Float32Array>;
}

/** `depth` is the length of the vectors that reach it. */
export async function readDense(module: Module, depth: number): Promise<VectorStep> {
  const config = await moduleSettings(module, Form);
  if (config.module_input_name !== VECTOR || config.module_output_name !== VECTOR) {
    throw unsupportedModule(module, " on other than a text's vector");
  }
  const activate = activationNamed(config.activation_function, module.owner);
  const width = config.out_features;
  const path = await weightsOf(module);
  using weights = await (await import('@tensorport/weights-mmap')).openWeights(path);
  const floats = (name: string, ...shape: number[]): Float32Array => {
    if (weights.has(name) && weights.info(name).shape.join() === shape.join())
      return toFloat32(weights.get(name));
    throw damaged(path, `it has no tensor ${name} of the shape [${shape.join(', ')}]`);
  };
  const matrix = floats('linear.weight', width, depth);
  const bias = config.bias ? floats('linear.bias', width) : undefined;
  const bypass =
    config.use_residual && width !== depth ? floats('residual.weight', width, depth) : undefined;
  const residual = (vector: Float32Array, row: number): number =>
    bypass ? dot(bypass, row, vector) : (vector[row] as number);
  return {
    width,
    *apply(vector) {
      const result = new Float32Array(width);
      yield* inSlices(width, Math.ceil(PRODUCTS_PER_STEP / depth), (start, end) => {
        for (let row = start; row < end; row++) {
          const value = activate(dot(matrix, row, vector) + (bias?.[row] ?? 0));
          result[row] = config.use_residual ? value + residual(vector, row) : value;
        }
      });
      return result;
    },
  };
}

async function weightsOf(module: Module): Promise<string> {
  return moduleFile(module, 'model.safetensors').catch(async (error: unknown) => {
    const pickle = await moduleFile(module, 'pytorch_model.bin').catch(() => Promise.reject(error));
    throw new TensorportError('UNSUPPORTED', `${pickle} is a pickle, which is never read.`, {
      fix: 'Save the model again with sentence-transformers, which writes safetensors.',
    });
  });
}

function dot(matrix: Float32Array, row: number, vector: Float32Array): number {
  const start = row * vector.length;
  let sum = 0;
  for (let at = 0; at < vector.length; at++)
    sum += (matrix[start + at] as number) * (vector[at] as number);
  return sum;
}
