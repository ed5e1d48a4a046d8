import type { MetadataValue, Weights } from '@tensorport/weights-mmap';
import type { Report } from '../../command.js';
import { formatBytes, section } from '../../terminal/text.js';
import { describeWeights } from '../sections.js';

const MAX_VALUE_LENGTH = 100;

export function inspectWeights(path: string, weights: Weights): Report {
  const { format, metadata } = weights;
  const tensors = weights.names.map((name) => {
    const { dtype, type, shape, byteLength } = weights.info(name);
    return { name, dtype, type, shape, byteLength };
  });
  const byteLength = tensors.reduce((sum, tensor) => sum + tensor.byteLength, 0);
  const rows = tensors.map((tensor) => [
    tensor.name,
    tensor.dtype ?? tensor.type,
    `[${tensor.shape.join(', ')}]`,
    formatBytes(tensor.byteLength),
  ]);
  return {
    json: { kind: 'weights', format, byteLength, metadata, tensors },
    lines: [
      `${path}: ${format} weights, ${describeWeights({ count: tensors.length, byteLength })}`,
      ...section(
        'Metadata',
        Object.entries(metadata).map(([key, value]) => [key, shorten(value)]),
      ),
      ...section('Tensors', rows),
    ],
  };
}

/** GGUF keeps a whole vocabulary in its metadata. */
function shorten(value: MetadataValue): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  const text = String(value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}
