import { type HostTensor, TensorportError, toFloat32 } from '@tensorport/core';
import { DTYPES, elementCount } from '@tensorport/core/backend';

/** Keeps the text within the longest string that V8 can make. */
const MAX_VALUES = 2 ** 24;

/** Strict JSON on one line, with `{ dtype, shape, data }` for each name. It reads back exactly. */
export function encodeJson(tensors: ReadonlyMap<string, HostTensor>): string {
  const count = [...tensors.values()].reduce(
    (sum, tensor) => sum + elementCount(nestingOf(tensor)),
    0,
  );
  if (count > MAX_VALUES) {
    const detail = `the outputs have ${count} values, but JSON may have ${MAX_VALUES}.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Write .npy or safetensors.' });
  }
  const members = [...tensors].map(([name, tensor]) => {
    const fields = `"dtype":"${tensor.dtype}","shape":[${tensor.shape}],"data":${nest(tensor)}`;
    return `${JSON.stringify(name)}:{${fields}}`;
  });
  return `{${members.join(',')}}`;
}

/** The first few values, for a person to read. */
export function preview(tensor: HostTensor, limit: number): string {
  const count = elementCount(nestingOf(tensor));
  const spell = spellerOf(tensor);
  const shown = Array.from({ length: Math.min(count, limit) }, (_, index) => spell(index));
  return `${shown.join(', ').replaceAll('"', '')}${count > limit ? ', …' : ''}`;
}

/** A complex element is a pair. */
function nestingOf({ dtype, shape }: HostTensor): readonly number[] {
  return DTYPES[dtype].kind === 'complex' ? [...shape, 2] : shape;
}

function nest(tensor: HostTensor): string {
  const nesting = nestingOf(tensor);
  if (nesting.includes(0)) return '[]';
  const spell = spellerOf(tensor);
  let index = 0;
  const visit = (axis: number): string => {
    const length = nesting[axis];
    if (length === undefined) return spell(index++);
    return `[${Array.from({ length }, () => visit(axis + 1)).join()}]`;
  };
  return visit(0);
}

function spellerOf(tensor: HostTensor): (index: number) => string {
  const { kind, bits } = DTYPES[tensor.dtype];
  const isEncoded = bits < 8 || (kind === 'float' && bits < 32);
  const values = isEncoded ? toFloat32(tensor) : tensor.data;
  if (kind === 'bool') return (index) => String(values[index] !== 0);
  if (kind === 'signed' || kind === 'unsigned') return (index) => String(values[index]);
  return (index) => spellFloat(values[index] as number, values instanceof Float32Array);
}

function spellFloat(value: number, isSingle: boolean): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  // Python reads -0 as the integer 0.
  if (Object.is(value, -0)) return '-0.0';
  for (let digits = 6; isSingle && digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}
