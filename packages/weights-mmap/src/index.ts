/**
 * Weights that open at once, are read in place, and are shared between processes.
 * @packageDocumentation
 */

export type {
  ByteRange,
  ExternalData,
  MapOptions,
  Mapping,
  MetadataValue,
  OpenWeightsOptions,
  PackedList,
  WeightInfo,
  Weights,
} from './api.js';
export { type WeightsClient, weightsMmap as default } from './client.js';
export { WeightsContext } from './context.js';
export { openWeights } from './open.js';
