import type { AbortOptions, HostTensor, TensorSpec } from '@tensorport/core';
import type { HostText, ModelMap, ModelValue, ValueSpec } from '@tensorport/graph';

/**
 * An input or an output as plain data.
 * @public
 */
export type HostValue = HostTensor | HostText | ModelMap | null | HostValue[];

/**
 * Copies an output of any kind to the host.
 * @public
 */
export async function readValue(value: ModelValue, options?: AbortOptions): Promise<HostValue> {
  if (value === null || value instanceof Map) return value;
  if (Array.isArray(value)) return Promise.all(value.map((item) => readValue(item, options)));
  const data = value.dtype === 'string' ? value.data : await value.read(options);
  return { dtype: value.dtype, shape: value.shape, data } as HostTensor | HostText;
}

/**
 * Whether an input or an output is a tensor of numbers.
 * @public
 */
export function isNumeric(spec: ValueSpec): spec is TensorSpec {
  return spec.dtype !== 'string' && !spec.keys && !spec.isSequence && !spec.isOptional;
}
