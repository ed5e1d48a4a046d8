import { type DType, TensorportError, type TensorSpec } from '@tensorport/core';
import { checkShape, checkType, invalidArgument } from '@tensorport/core/backend';
import type { ShapeRanges } from '../api.js';
import { badFile, quote } from '../errors.js';
import type { Form, Port } from '../executor/plan.js';
import { TEXT_CODE, Texts } from '../executor/texts.js';
import type { ValueSpec } from '../values.js';

/** What one feed must be. */
export interface InputSpec extends TensorSpec {
  readonly form?: Form | undefined;
}

/** A map's values go by its name, and its keys by this one. No name in a file decodes to a lone surrogate. */
export function keysOf(name: string): string {
  return `${name}\ud800keys`;
}

/** Whether a frame has something else than one tensor under this name. */
export function isContainer({ form }: Pick<Port, 'form'>): boolean {
  return Boolean(form?.isSequence || form?.isOptional || form?.keys);
}

interface PlainPort {
  readonly name: string;
  readonly dtype: DType;
  /** Absent if any rank will do. */
  readonly shape?: readonly (number | string)[] | undefined;
}

/** A signature as plain data. Saved models hold it, so it never changes. */
export interface PlainSignature {
  readonly inputs: readonly PlainPort[];
  readonly outputs: readonly PlainPort[];
  /** The inputs that a call may leave out. */
  readonly optional: readonly string[];
}

/** What a signature needs of a graph. */
interface Ports {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly weights: ReadonlyMap<string, { readonly dtype: DType }>;
}

/** A graph's inputs and outputs, and the checks of the names that a caller uses for them. */
export class Signature {
  /** Without those that have an initializer, which a feed may override but need not. */
  readonly inputs: readonly ValueSpec[];
  readonly outputs: readonly ValueSpec[];
  /** The strings in the model's file. */
  readonly texts: Texts;
  readonly #graph: Ports;
  readonly #inputNames: ReadonlySet<string>;

  static from({ inputs, outputs, optional }: PlainSignature): Signature {
    const portsOf = (ports: PlainSignature['inputs']): Port[] =>
      ports.map(({ name, dtype, shape }) => ({ name, dtype, shape }));
    const defaults = inputs.filter(({ name }) => optional.includes(name));
    const weights = new Map(defaults.map((port) => [port.name, port]));
    return new Signature({ inputs: portsOf(inputs), outputs: portsOf(outputs), weights });
  }

  constructor(graph: Ports, texts = new Texts()) {
    this.texts = texts;
    this.#graph = graph;
    this.#inputNames = new Set(graph.inputs.map(({ name }) => name));
    if (this.#inputNames.size < graph.inputs.length) throw badFile('two inputs have one name');
    this.inputs = Object.freeze(
      graph.inputs.filter((port) => this.#isRequired(port)).map(valueSpecOf),
    );
    this.outputs = Object.freeze(graph.outputs.map(valueSpecOf));
  }

  /** What each of `feeds` must be, in the graph's order. `shapeOf` serves inputs of no stated rank. */
  specsFor<T>(
    feeds: Readonly<Record<string, T>>,
    subject: string,
    shapeOf: (feed: T) => unknown,
  ): InputSpec[] {
    if (!isRecord(feeds)) {
      throw invalidArgument(subject, `an object with the keys ${namesOf(this.inputs)}`, feeds);
    }
    const unknown = Object.keys(feeds).find((name) => !this.#inputNames.has(name));
    if (unknown !== undefined) throw wrongName(`there is no input ${quote(unknown)}`, this.inputs);
    return this.#graph.inputs.flatMap((port) => {
      const { name, form } = port;
      const feed = Object.hasOwn(feeds, name) ? feeds[name] : undefined;
      if (feed === undefined) {
        if (!this.#isRequired(port)) return [];
        if (!form?.isOptional) throw wrongName(`the input ${quote(name)} is missing`, this.inputs);
      }
      const shape = port.shape ?? openLike(feed && shapeOf(feed), name);
      return { ...specOf({ name, dtype: this.#dtypeOf(port), shape }), form };
    });
  }

  /** The outputs with these names, in the graph's order. */
  select(names: readonly string[] | undefined): readonly Port[] {
    const { outputs } = this.#graph;
    if (names === undefined) return outputs;
    if (!Array.isArray(names) || names.findIndex((name) => typeof name !== 'string') >= 0) {
      throw invalidArgument('outputs', 'an array of names', names);
    }
    const [known, wanted] = [new Set(outputs.map(({ name }) => name)), new Set(names)];
    const unknown = names.find((name) => !known.has(name));
    if (unknown !== undefined) throw wrongName(`there is no output ${quote(unknown)}`, outputs);
    return outputs.filter(({ name }) => wanted.has(name));
  }

  /** A checked copy of the ranges that a caller gave for some of the inputs. */
  checkRanges(ranges: ShapeRanges = {}): ShapeRanges {
    if (!isRecord(ranges)) {
      throw invalidArgument('shapes', 'an object with a range for each input that varies', ranges);
    }
    const entries = Object.entries(ranges).map(([name, range]) => {
      const port = this.#graph.inputs.find((port) => port.name === name && this.#isRequired(port));
      const spec = port && specOf(port);
      if (!spec) throw wrongName(`shapes names ${quote(name)}, which is no input`, this.inputs);
      const [min = [], opt = [], max = []] = (['min', 'opt', 'max'] as const).map((end) => {
        const shape = checkShape(range?.[end], `the ${end} of input ${quote(name)}`);
        checkType(spec, { dtype: spec.dtype, shape });
        return shape;
      });
      if (opt.some((size, axis) => size < (min[axis] as number) || size > (max[axis] as number))) {
        const expected = 'in the order min ≤ opt ≤ max on each axis';
        throw invalidArgument(`the range of input ${quote(name)}`, expected, JSON.stringify(range));
      }
      return [name, { min, opt, max }];
    });
    return Object.fromEntries(entries);
  }

  /** As plain data, with only these of the inputs. */
  describe(given: ReadonlySet<string> = this.#inputNames): PlainSignature {
    const inputs = this.#graph.inputs.filter(({ name }) => given.has(name));
    return {
      inputs: inputs.map((port) => {
        const { name, shape } = port;
        return { name, dtype: this.#dtypeOf(port) as DType, shape };
      }),
      outputs: this.#graph.outputs.map(specOf),
      optional: inputs.filter((port) => !this.#isRequired(port)).map(({ name }) => name),
    };
  }

  /** Whether all its inputs and outputs are tensors of numbers. */
  get isPlain(): boolean {
    return ![...this.#graph.inputs, ...this.#graph.outputs].some(({ form }) => form);
  }

  get takesContainers(): boolean {
    return this.#graph.inputs.some(isContainer);
  }

  #dtypeOf({ name, dtype }: Port): DType | undefined {
    return dtype ?? this.#graph.weights.get(name)?.dtype;
  }

  #isRequired({ name }: Port): boolean {
    return !this.#graph.weights.has(name);
  }
}

/** To list the keys of a large array, of bytes or of text would exhaust the heap. */
export function isRecord(value: unknown): value is object {
  const isIndexed = Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof String;
  return typeof value === 'object' && value !== null && !isIndexed;
}

/** As many open sizes as `shape` has axes. If it is no array, the check of its input says so. */
export function openLike(shape: unknown, name: string): string[] {
  return Array.isArray(shape) ? checkShape(shape, `input ${quote(name)}`).map(() => '?') : [];
}

function specOf({ name, dtype, shape = [] }: Port): TensorSpec {
  if (!dtype) throw badFile(`the input or output ${quote(name)} has no type`);
  return { name, dtype, shape };
}

/** Frozen, since checks rely on what users see. */
function valueSpecOf(port: Port): ValueSpec {
  const { name, dtype, shape } = specOf(port);
  return Object.freeze({ name, dtype, shape: Object.freeze([...shape]), ...formOf(port) });
}

/** What a `ValueSpec` has in addition to a `TensorSpec`, or in its place. */
export function formOf({ form = {} }: Pick<Port, 'form'>): Partial<ValueSpec> {
  const { isText, ...container } = form;
  return isText ? { ...container, dtype: 'string' } : container;
}

/** The ports with one more for the keys of each map. */
export function withKeys(ports: readonly Port[]): readonly Port[] {
  if (!ports.some(({ form }) => form?.keys)) return ports;
  return ports.flatMap((port) => {
    if (!port.form?.keys) return port;
    const dtype = port.form.keys === 'string' ? TEXT_CODE : 'int64';
    return [port, { name: keysOf(port.name), dtype, shape: undefined }];
  });
}

function namesOf(ports: readonly { name: string }[]): string {
  return ports.map(({ name }) => quote(name)).join(', ') || 'none';
}

function wrongName(problem: string, ports: readonly { name: string }[]): TensorportError {
  return new TensorportError('INVALID_ARGUMENT', `${problem}. The model has ${namesOf(ports)}.`);
}
