/**
 * Padding, buckets and variants, for clients that compile for fixed sizes. Others never load it.
 * @packageDocumentation
 */

export { PADDING, type PaddingPolicy } from './padding/policy.js';
export { Variant } from './padding/variant.js';
