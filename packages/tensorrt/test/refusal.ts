import { createClient, TensorportError } from '@tensorport/core';
import tensorrt, { type TensorRtClientOptions } from '../src/index.js';

/** Why no installed TensorRT runs on this GPU, if none does. Any other failure is the tests' to find. */
export async function whyRefused(options?: TensorRtClientOptions): Promise<string | undefined> {
  try {
    await (await createClient(tensorrt, options)).dispose();
    return undefined;
  } catch (error) {
    const isRefusal =
      error instanceof TensorportError && ['NO_DEVICE', 'RUNTIME_NOT_FOUND'].includes(error.code);
    return isRefusal ? error.message : undefined;
  }
}
