import { createClient } from '@tensorport/core';
import { type LoadModelOptions, loadModel } from '@tensorport/onnx';
import type { Output, Session } from './session.js';

interface Options extends Pick<LoadModelOptions, 'precision'> {
  /** Default: that of the client which `loadModel` starts by itself. */
  readonly backend?: string;
}

/** Loads an ONNX model on tensorport, with default options but for these. */
export async function openOurs(
  source: string | Uint8Array,
  { backend, precision }: Options = {},
): Promise<Session> {
  const client = backend === undefined ? undefined : await createClient(backend);
  const model = await loadModel(source, { client, precision });
  return {
    async run(feeds, names) {
      using tensors = await model.run(feeds, names && { outputs: names });
      const outputs: Record<string, Output> = {};
      for (const [name, tensor] of Object.entries(tensors)) {
        outputs[name] = { shape: tensor.shape, data: await tensor.read() };
      }
      return outputs;
    },
    async [Symbol.asyncDispose]() {
      await model[Symbol.asyncDispose]();
      await client?.dispose();
    },
  };
}
