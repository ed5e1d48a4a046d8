import type { AnyModel } from '@tensorport/onnx';
import type { ServedModel } from '../api.js';

/** Gives the model behind each name. The ONNX file of one that is served for another task loads on first use. */
export class TensorModels {
  readonly #loads = new Map<ServedModel, Promise<AnyModel>>();

  async of(served: ServedModel): Promise<AnyModel> {
    if (served.task === 'tensors') return served.model as unknown as AnyModel;
    let loading = this.#loads.get(served);
    if (!loading) {
      loading = load(served);
      this.#loads.set(served, loading);
      loading.catch(() => this.#loads.delete(served));
    }
    return loading;
  }

  /** Frees those that it loaded. */
  async dispose(): Promise<void> {
    await Promise.allSettled(
      Array.from(this.#loads.values(), async (model) => (await model).dispose()),
    );
  }
}

async function load({ onnx, model: { client } }: ServedModel): Promise<AnyModel> {
  const { loadModel } = await import('@tensorport/onnx');
  return loadModel<AnyModel>(onnx as string, { client });
}
