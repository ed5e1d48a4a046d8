// The parts that several reports have.

import type { Shapes } from '@tensorport/onnx';
import { formatShapes } from '../arguments/shapes.js';
import { formatBytes, section } from '../terminal/text.js';

interface Port {
  readonly name: string;
  readonly dtype?: string | undefined;
  readonly shape?: readonly (number | string)[] | undefined;
  readonly optional?: boolean;
}

export function describePorts(title: string, ports: readonly Port[]): string[] {
  const rows = ports.map(({ name, dtype = 'unknown type', shape, optional }) => [
    name,
    dtype,
    shape ? `[${shape.join(', ')}]` : 'any shape',
    optional ? 'optional' : '',
  ]);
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
