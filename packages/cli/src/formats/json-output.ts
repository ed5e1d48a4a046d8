import { type HostTensor, TensorportError } from '@tensorport/core';
import { DTYPES, elementCount, formatType } from '@tensorport/core/backend';
import type { HostText } from '@tensorport/onnx';
import { type HostValue, spellerOf, spellFloat } from '@tensorport/onnx/tools';

/** Keeps the text within the longest string that V8 can make. */
const MAX_VALUES = 2 ** 24;

type AnyTensor = HostTensor | HostText;

/**
 * Strict JSON on one line, with `{ dtype, shape, data }` for each tensor, an array for a sequence and an
 * object for a map. It reads back exactly.
 */
export function encodeJson(values: ReadonlyMap<string, HostValue>): string {
  const count = countOf([...values.values()]);
  if (count > MAX_VALUES) {
    const detail = `the outputs have ${count} values, but JSON may have ${MAX_VALUES}.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Write .npy or safetensors.' });
  }
  return `{${[...values].map(([name, value]) => `${JSON.stringify(name)}:${encode(value)}`)}}`;
}

function countOf(value: HostValue): number {
  if (Array.isArray(value)) return value.reduce((sum, item) => sum + countOf(item), 0);
  if (value === null) return 1;
  return value instanceof Map ? value.size : elementCount(nestingOf(value));
}

function encode(value: HostValue): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return `[${value.map(encode)}]`;
  if (value instanceof Map)
    return `{${[...value].map(([key, item]) => `${JSON.stringify(String(key))}:${spellEntry(item)}`)}}`;
  return `{"dtype":"${value.dtype}","shape":[${value.shape}],"data":${nest(value)}}`;
}

function spellEntry(item: string | number | bigint): string {
  if (typeof item === 'number') return spellFloat(item, Math.fround(item) === item);
  return typeof item === 'string' ? JSON.stringify(item) : String(item);
}

/** The type of a value and its first few elements, for a person to read. */
export function preview(value: HostValue, limit: number): [type: string, start: string] {
  const list = (count: number, spell: (index: number) => string): string => {
    const shown = Array.from({ length: Math.min(count, limit) }, (_, index) => spell(index));
    return `${shown.join(', ')}${count > limit ? ', …' : ''}`;
  };
  if (value === null) return ['empty', ''];
  if (Array.isArray(value)) {
    const first = value[0] ? `${preview(value[0], limit)[1]}${value.length > 1 ? '; …' : ''}` : '';
    return [`sequence of ${value.length}`, first];
  }
  if (value instanceof Map) {
    const entries = [...value].map(([key, item]) => `${spellEntry(key)}: ${spellEntry(item)}`);
    return [`map of ${value.size}`, list(value.size, (index) => entries[index] as string)];
  }
  const start = list(countOf(value), spellerOf(value));
  return [formatType(value), value.dtype === 'string' ? start : start.replaceAll('"', '')];
}

/** A complex element is a pair. */
function nestingOf({ dtype, shape }: AnyTensor): readonly number[] {
  return dtype !== 'string' && DTYPES[dtype].kind === 'complex' ? [...shape, 2] : shape;
}

function nest(tensor: AnyTensor): string {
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
