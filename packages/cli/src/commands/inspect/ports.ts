import { formatBytes, section } from '../../terminal/text.js';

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
