// The parts that several reports have.

import type { Shapes, ValueSpec } from '@tensorport/onnx';
import { formatShapes } from '../arguments/shapes.js';
import { formatBytes, section } from '../terminal/text.js';

type Port = Partial<ValueSpec> & { readonly name: string; readonly optional?: boolean };

export function describePorts(title: string, ports: readonly Port[]): string[] {
  const rows = ports.map(
    ({ name, dtype = 'unknown type', shape, optional, isOptional, isSequence, keys }) => [
      name,
      `${isSequence ? 'sequence of ' : ''}${keys ? `map from ${keys} to ` : ''}${dtype}`,
      shape ? `[${shape.join(', ')}]` : 'any shape',
      optional || isOptional ? 'optional' : '',
    ],
  );
  return section(title, rows);
}

export function describeWeights({
  count,
  byteLength,
}: {
  count: number;
  byteLength: number;
}): string {
  return `${count} ${count === 1 ? 'tensor' : 'tensors'} (${formatBytes(byteLength)})`;
}

/** The shapes that a saved model takes. One with no code lists none. */
export function describeShapes(shapes: readonly Shapes[], isExact: boolean): string[] {
  if (shapes.length === 0) return section('Shapes', [['any']]);
  return section(
    isExact ? 'Exact shapes' : 'Largest shapes',
    shapes.map((each) => [formatShapes(each)]),
  );
}
