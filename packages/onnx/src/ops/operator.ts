import type { Kernels } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import type { Value } from '@tensorport/graph/ir';
import type { FrameStep } from '@tensorport/graph/trace';
import { type Graph, type Node, standardNode } from '../read/graph.js';
import type { Names } from '../read/scopes.js';
import type { Attributes } from './attributes.js';

/** `N` inputs that are there, then any that are optional. */
type Inputs<N extends number, Required extends Value[] = []> = Required['length'] extends N
  ? readonly [...Required, ...(Value | undefined)[]]
  : Inputs<N, [...Required, Value]>;

/** One node of a graph, as its operator sees it. */
export interface Call<N extends number = 0> {
  readonly inputs: Inputs<N>;
  /** Which of them are strings, and so hold codes. */
  readonly textInputs: readonly boolean[];
  readonly attributes: Attributes;
  /** The version of the operator set that the model imports. */
  readonly opset: number;
  readonly outputCount: number;
  /** The node's name and operator, for errors that arise when the model runs. */
  readonly label: string;
  /** The client's. An operator that has one may need fewer stages. */
  readonly kernels: Kernels;
}

/** A subgraph to run again and again, and the values that it starts from. */
export interface Repetition {
  readonly body: Graph;
  readonly limit: Value | undefined;
  readonly condition: Value | undefined;
  readonly carried: readonly Value[];
}

/** What the executor must do to give a node's outputs: work on a stored sequence, or in JavaScript. */
export interface Deferral {
  readonly operation: FrameStep['operation'];
  readonly operands: readonly Value[];
  /** A position or lengths, which the executor reads. */
  readonly numbers?: Value | undefined;
}

/** A node's outputs, nodes or a subgraph that take its place, a loop, or work for the executor. */
export type Outcome =
  | Value
  | readonly Value[]
  | { readonly parts: (node: Node) => Node[] }
  | { readonly branch: Graph }
  | { readonly deferred: Deferral }
  | { readonly loop: Repetition };

/** How an operator takes and gives strings and maps. */
export interface TextUse {
  /** The attributes that it reads with `texts`, each with its default. */
  readonly attributes?: Readonly<Record<string, readonly string[]>>;
  /** Set if its first input is a map, whose keys then come as a second one. */
  readonly takesMap?: true;
  /** Set if its output is a sequence of maps: a row of values for each, and then their keys. */
  readonly givesMap?: true;
  /** False spares the work for a node that has no string among its inputs. For a common operator. */
  mayMakeText?(node: Node): boolean;
  /** Which of the node's outputs are strings. It throws if the wrong inputs are. */
  gives(node: Node): readonly boolean[];
}

/** Lowers one ONNX operator to primitives. */
export interface Operator {
  readonly leastInputs: number;
  readonly mostInputs: number;
  lower(call: Call): Outcome;
  /** Set if an input may be a sequence or an optional. */
  readonly takesContainers?: true;
  /** Set if it does more with strings than move them. */
  readonly text?: TextUse;
  /** Whether the node may draw random numbers. */
  draws?(node: Node): boolean;
  /** Does long work on a node's attributes once, at load, where it can pause. */
  prepare?(node: Node): Steps<Node>;
  /** Replaces a node at load by several, so that a stage can end between them. */
  split?(node: Node, names: Names): Node[];
  /** What lowers those of the nodes from `split` that name a part. */
  readonly parts?: Readonly<Record<string, Operator>>;
}

/** A module that exports operators under their names in their domain, and nothing else. */
export type Family = Readonly<Record<string, Operator>>;

/** Defines an operator that takes `N` inputs, or from `N` up to a number. */
export function operator<const N extends number>(
  inputs: N | readonly [N, number],
  lower: (call: Call<N>) => Outcome,
): Operator {
  const [leastInputs, mostInputs] = typeof inputs === 'number' ? [inputs, inputs] : inputs;
  return { leastInputs, mostInputs, lower: lower as unknown as Operator['lower'] };
}

/** Defines an operator whose inputs may be sequences or optionals. */
export const onContainers: typeof operator = (inputs, lower) => ({
  ...operator(inputs, lower),
  takesContainers: true,
});

/** A node apart from its inputs. */
export type Setting = Omit<Call, 'inputs'>;

/** What an operator of one output gives for other inputs, as if it were this node. */
export function lowerAs(
  other: Operator,
  { attributes, opset, label, kernels }: Setting,
  inputs: Call['inputs'],
  changes: Partial<Setting> = {},
): Value {
  return other.lower({
    inputs,
    textInputs: [],
    attributes,
    opset,
    outputCount: 1,
    label,
    kernels,
    ...changes,
  }) as Value;
}

/** A node that does one part of the work of `node`, and goes by its name in errors. */
export function partOf(
  node: Node,
  part: string,
  inputs: readonly string[],
  output: string,
  integers: Readonly<Record<string, readonly number[]>> = {},
): Node {
  const { name, operator, domain, opset } = node;
  return { ...standardNode(operator, inputs, [output], integers), name, domain, opset, part };
}

/** The inputs of an operator that takes any number. */
export function allOf(inputs: readonly (Value | undefined)[]): Value[] {
  return inputs.filter((input) => input !== undefined);
}

/** Some families of each domain. */
export type Families = Readonly<Record<string, readonly Family[]>>;
