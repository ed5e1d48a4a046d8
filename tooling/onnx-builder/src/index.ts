import { type DType, type HostTensor, hostTensor } from '@tensorport/core';
import {
  type Attribute,
  attribute,
  containerInfo,
  type ExternalTensor,
  encode,
  type Fields,
  nest,
  type Shape,
  type SparseTensor,
  sparseTensor,
  type Text,
  type Type,
  tensor,
  valueInfo,
} from './messages.js';

export { type Attribute, typeCode } from './messages.js';

/** The name of a value, a tensor that becomes an initializer, or nothing for an absent input. */
export type Input = string | HostTensor | Text | undefined;

export type Attributes = Readonly<Record<string, Attribute | undefined>>;

type Versions = Readonly<Record<string, number>>;

/** A list of int64, as operators take shapes and axes. */
export function ints(...values: readonly (number | bigint)[]): HostTensor {
  return hostTensor('int64', [values.length], values);
}

/** The bytes of a TensorProto, as ONNX's test cases store one. */
export function tensorFile(value: HostTensor): Uint8Array {
  return encode(tensor('', value));
}

export interface FunctionSignature {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly defaults?: Readonly<Record<string, Attribute>>;
}

function splitOperator(operator: string): [domain: string, type: string] {
  const split = operator.lastIndexOf('.');
  return [operator.slice(0, Math.max(split, 0)), operator.slice(split + 1)];
}

/** Builds a graph a node at a time. Values go by their names. */
export class GraphBuilder {
  readonly #parts: [field: number, fields: Fields][] = [];
  readonly #domains = new Set<string>();
  readonly #functions: ((opset: number) => Fields)[] = [];
  readonly #prefix: string;
  #count = 0;

  /** A subgraph needs a `prefix` of its own, so that its names differ from its parent's. */
  constructor(prefix = 'v') {
    this.#prefix = prefix;
  }

  input(name: string, dtype: DType | 'string', shape?: Shape): string {
    this.#parts.push([11, valueInfo(name, dtype, shape)]);
    return name;
  }

  output(name: string, dtype: DType | 'string', shape?: Shape): void {
    this.#parts.push([12, valueInfo(name, dtype, shape)]);
  }

  /** An output that has only a name. */
  untypedOutput(name: string): void {
    this.#parts.push([12, (writer) => writer.writeStringField(1, name)]);
  }

  sequence(side: 'input' | 'output', name: string, dtype: DType): string {
    return this.port(side, name, { sequence: dtype });
  }

  port(side: 'input' | 'output', name: string, type: Type): string {
    this.#parts.push([side === 'input' ? 11 : 12, containerInfo(name, type)]);
    return name;
  }

  /** Adds a function to the model, with the nodes of `body`. `operator` starts with its domain. */
  define(operator: string, body: GraphBuilder, signature: FunctionSignature): void {
    const [domain, name] = splitOperator(operator);
    this.#domains.add(domain);
    this.#functions.push((opset) => (writer) => {
      writer.writeStringField(1, name);
      for (const input of signature.inputs) writer.writeStringField(4, input);
      for (const output of signature.outputs) writer.writeStringField(5, output);
      for (const [field, fields] of body.#parts) if (field === 1) nest(writer, 7, fields);
      for (const imported of body.#imports(opset)) nest(writer, 9, imported);
      writer.writeStringField(10, domain);
      for (const [key, value] of Object.entries(signature.defaults ?? {})) {
        nest(writer, 11, attribute(key, value));
      }
    });
  }

  weight(
    value: HostTensor | Text | ExternalTensor | SparseTensor,
    name: string = this.#freshName(),
  ): string {
    this.#parts.push(
      'indices' in value ? [15, sparseTensor(name, value)] : [5, tensor(name, value)],
    );
    return name;
  }

  /** Adds a node with one output, and returns that output's name. */
  apply(operator: string, inputs: readonly Input[], attributes: Attributes = {}): string {
    const output = this.#freshName();
    this.node(operator, inputs, [output], attributes);
    return output;
  }

  /** Adds a node, which is named after its first output. `operator` may start with a domain. */
  node(
    operator: string,
    inputs: readonly Input[],
    outputs: readonly string[],
    attributes: Attributes = {},
  ): void {
    const names = inputs.map((x) => (typeof x === 'object' ? this.weight(x) : (x ?? '')));
    const [domain, type] = splitOperator(operator);
    if (domain) this.#domains.add(domain);
    const fields: Fields = (writer) => {
      for (const name of names) writer.writeStringField(1, name);
      for (const name of outputs) writer.writeStringField(2, name);
      writer.writeStringField(3, `${outputs[0]}_node`);
      writer.writeStringField(4, type);
      for (const [name, value] of Object.entries(attributes)) {
        if (value !== undefined) nest(writer, 5, attribute(name, value));
      }
      if (domain) writer.writeStringField(7, domain);
    };
    this.#parts.push([1, fields]);
  }

  /** The graph as an attribute of another's node. */
  readonly graph: Fields = (writer) => {
    writer.writeStringField(2, this.#prefix);
    for (const [field, fields] of this.#parts) nest(writer, field, fields);
  };

  /** The bytes of a model file. Other domains than the standard's have their `versions`, or else 1. */
  toModel(opset = 21, versions: Versions = {}): Uint8Array {
    return encode((writer) => {
      writer.writeVarintField(1, 10);
      nest(writer, 7, this.graph);
      for (const imported of this.#imports(opset, versions)) nest(writer, 8, imported);
      for (const fields of this.#functions) nest(writer, 25, fields(opset));
    });
  }

  #imports(opset: number, versions: Versions = {}): Fields[] {
    return ['', ...this.#domains].map((domain) => (writer) => {
      writer.writeStringField(1, domain);
      writer.writeVarintField(2, domain ? (versions[domain] ?? 1) : opset);
    });
  }

  #freshName(): string {
    return `${this.#prefix}${this.#count++}`;
  }
}
