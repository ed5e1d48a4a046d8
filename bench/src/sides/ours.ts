import { createClient, type Tensor } from '@tensorport/core';
import { type LoadModelOptions, loadModel, type Model } from '@tensorport/onnx';
import type { Feeds, Links, Output, Outputs, Series, Session } from './session.js';
import { splitState } from './state.js';

interface Options extends Pick<LoadModelOptions, 'precision'> {
  /** Default: that of the client which `loadModel` starts by itself. */
  readonly backend?: string;
  /** Only with a `backend`. */
  readonly threads?: number;
}

type Tensors = Readonly<Record<string, Tensor>>;

/** Loads an ONNX model on tensorport, with default options but for these. */
export async function openOurs(
  source: string | Uint8Array,
  { backend, threads, precision }: Options = {},
): Promise<Session> {
  const client = backend === undefined ? undefined : await createClient(backend, { threads });
  const model = await loadModel(source, { client, precision });
  return {
    async run(feeds, names) {
      using tensors = await model.run(feeds, names && { outputs: names });
      return await read(tensors);
    },
    series: (first, links) => seriesOf(model, first, links),
    async [Symbol.asyncDispose]() {
      await model[Symbol.asyncDispose]();
      await client?.dispose();
    },
  };
}

function seriesOf(model: Model, first: Feeds, links: Links): Series {
  let state: Tensors | undefined;
  return {
    async run(feeds) {
      const donate = Object.values(state ?? {});
      const tensors = await model.run({ ...feeds, ...(state ?? first) }, { donate });
      const split = splitState<Tensor>(tensors, links);
      state = split.state;
      return await read(split.others).finally(() => disposeAll(split.others));
    },
    [Symbol.dispose]: () => disposeAll(state ?? {}),
  };
}

async function read(tensors: Tensors): Promise<Outputs> {
  const outputs: Record<string, Output> = {};
  for (const [name, tensor] of Object.entries(tensors)) {
    outputs[name] = { shape: tensor.shape, data: await tensor.read() };
  }
  return outputs;
}

function disposeAll(tensors: Tensors): void {
  for (const tensor of Object.values(tensors)) tensor.dispose();
}
