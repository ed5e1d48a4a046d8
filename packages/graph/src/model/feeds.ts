// Turns what a caller feeds into values of a frame.

import {
  type Client,
  type DType,
  type HostTensor,
  hostTensor,
  type Tensor,
  type TensorSpec,
} from '@tensorport/core';
import {
  acceptInputs,
  checkShape,
  elementCount,
  fitsType,
  formatType,
  invalidArgument,
  paced,
} from '@tensorport/core/backend';
import { invalid, quote, within } from '../errors.js';
import { EMPTY_OPTIONAL, type Frame } from '../executor/frame.js';
import { checkItemCount, Sequence } from '../executor/sequence.js';
import { TEXT_CODE } from '../executor/texts.js';
import type { HostText } from '../values.js';
import { type InputSpec, isRecord, keysOf, openLike } from './signature.js';

/** A tensor that the run owns, or its own copy of strings, which get their codes when its turn comes. */
type Item = Tensor | HostText;

/** A run's hold on its inputs: checked, and safe from what the caller does next. */
export class Feeds implements Disposable {
  readonly #client: Client;
  readonly #values: [spec: InputSpec, value: Item | Item[] | null][] = [];
  readonly #tensors: Tensor[] = [];

  constructor(client: Client, specs: readonly InputSpec[], values: readonly unknown[]) {
    this.#client = client;
    try {
      if (specs.some(({ form }) => form)) {
        for (const [at, spec] of specs.entries()) this.#accept(spec, values[at]);
      } else {
        // Together, so that all are checked before any is copied.
        this.#tensors = acceptInputs(client, specs, values);
        this.#values = specs.map((spec, at) => [spec, this.#tensors[at] as Tensor]);
      }
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }

  /** What goes into a frame. A map is two vectors there. */
  get specs(): InputSpec[] {
    return this.#values.map(([spec]) => spec);
  }

  async moveTo(frame: Frame, signal: AbortSignal | undefined): Promise<void> {
    for (const [{ name, dtype }, value] of this.#values) {
      if (value === null) frame.set(name, EMPTY_OPTIONAL);
      else if (Array.isArray(value)) {
        const items: Tensor[] = [];
        for (const item of value) items.push(await this.#tensorOf(item, frame, signal));
        frame.set(name, { dtype, shape: [], sequence: Sequence.of(items) });
      } else if (value.dtype !== 'string') frame.hold(name, value);
      else frame.hold(name, await this.#tensorOf(value, frame, signal));
    }
  }

  [Symbol.dispose](): void {
    for (const tensor of this.#tensors) tensor.dispose();
  }

  async #tensorOf(item: Item, { texts }: Frame, signal: AbortSignal | undefined): Promise<Tensor> {
    if (item.dtype !== 'string') return item;
    const codes = await paced(texts.encode(item), signal);
    const tensor = await this.#client.tensor(codes, { copy: 'if-needed', signal });
    this.#tensors.push(tensor);
    return tensor;
  }

  #accept(spec: InputSpec, value: unknown): void {
    const { form = {} } = spec;
    if (form.isOptional && (value === null || value === undefined)) this.#values.push([spec, null]);
    else if (form.keys) this.#acceptMap(spec, value);
    else if (form.isSequence) this.#values.push([spec, this.#items(spec, value)]);
    else this.#values.push([spec, this.#item(spec, value)]);
  }

  /** As in onnxruntime, the items need not have the shape that the file states. */
  #items(spec: InputSpec, items: unknown): Item[] {
    if (!Array.isArray(items)) {
      throw invalidArgument(`input ${quote(spec.name)}`, 'an array of tensors', items);
    }
    checkItemCount(items.length);
    return Array.from(items, (item, at) => {
      const name = `${spec.name}[${at}]`;
      return this.#item({ ...spec, name, shape: openLike(item?.shape, name) }, item);
    });
  }

  #item(spec: InputSpec, value: unknown): Item {
    if (spec.form?.isText) return copyOfText(spec, value);
    const [tensor] = acceptInputs(this.#client, [spec], [value]) as [Tensor];
    this.#tensors.push(tensor);
    return tensor;
  }

  #acceptMap({ name, dtype, form }: InputSpec, map: unknown): void {
    const subject = `input ${quote(name)}`;
    if (!isRecord(map)) throw invalidArgument(subject, 'a Map or an object', map);
    const entries = map instanceof Map ? [...map] : Object.entries(map);
    const hasTextKeys = form?.keys === 'string';
    const keys = entries.map(([key]) => (hasTextKeys ? key : integerIn(key)));
    const values = entries.map(([, value]) => value);
    this.#acceptColumn(name, form?.isText ? 'string' : dtype, values, `the values of ${subject}`);
    this.#acceptColumn(
      keysOf(name),
      hasTextKeys ? 'string' : 'int64',
      keys,
      `the keys of ${subject}`,
    );
  }

  #acceptColumn(name: string, dtype: DType | 'string', data: unknown[], subject: string): void {
    const shape = [data.length];
    const spec = { name, dtype: dtype === 'string' ? TEXT_CODE : dtype, shape: ['?'] } as const;
    if (dtype === 'string')
      this.#values.push([spec, { dtype, shape, data: copyOfStrings(data, subject) }]);
    else this.#accept(spec, numbers(dtype, data, subject));
  }
}

/** An object's keys are strings, whatever was written. */
function integerIn(key: unknown): unknown {
  return typeof key === 'string' && /^-?\d{1,19}$/.test(key) ? BigInt(key) : key;
}

function numbers(dtype: DType, data: unknown[], subject: string): HostTensor {
  try {
    return hostTensor(dtype, [data.length], data as number[]);
  } catch (error) {
    throw within(subject, error);
  }
}

function copyOfText(spec: TensorSpec, value: unknown): HostText {
  const subject = `input ${quote(spec.name)}`;
  const { dtype, shape: given, data } = (value ?? {}) as Partial<HostText>;
  if (dtype !== 'string' || !Array.isArray(data)) {
    throw invalidArgument(subject, "strings, as { dtype: 'string', shape, data: [...] }", value);
  }
  const shape = checkShape(given, subject);
  if (!fitsType(spec, { dtype: spec.dtype, shape })) {
    const expected = formatType({ ...spec, dtype });
    throw invalid(`${subject} must be ${expected}, but is ${formatType({ dtype, shape })}`);
  }
  if (data.length !== elementCount(shape)) {
    throw invalid(`${subject} must have ${elementCount(shape)} strings, but has ${data.length}`);
  }
  return { dtype, shape, data: copyOfStrings(data, subject) };
}

function copyOfStrings(data: readonly unknown[], subject: string): string[] {
  const copy = data.slice();
  const odd = copy.findIndex((text) => typeof text !== 'string');
  if (odd >= 0) throw invalidArgument(`element ${odd} of ${subject}`, 'a string', copy[odd]);
  return copy as string[];
}
