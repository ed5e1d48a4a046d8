import type { ModelOnDemand } from '../model-on-demand.js';
import type { Call, ProviderModel } from './specification.js';

const PROVIDER = 'tensorport';

/** The SDK may call a model through a proxy, so none is an instance with private fields. */
export function providerModel(model: ModelOnDemand<AsyncDisposable>): ProviderModel {
  const dispose = (): Promise<void> => model.dispose();
  return {
    specificationVersion: 'v3',
    provider: PROVIDER,
    modelId: model.name,
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}

/** The options that a call has for this provider alone. The model checks them. */
export function ownOptions(call: Call): object | undefined {
  return call.providerOptions?.[PROVIDER];
}
