// Where a graph's values come from. It is read from the nodes, so stages and shapes do not matter.

import { elementCount } from '@tensorport/core/backend';
import { decode } from '../ir/literal.js';
import { type Node, subgraphsOf, type Weight } from '../read/graph.js';
import { isBasis } from './basis.js';

/** A spectrum is what a transform gives, and a basis is a constant that does a transform's work. */
type Origin = 'spectrum' | 'basis' | 'constant';

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

/** They give their first input again, perhaps in another type. */
const COPIES = setOf('Identity Cast CastLike');
/** They give elements of their first input. */
const MOVES = setOf(`Identity Cast CastLike Neg Div Reshape Flatten Squeeze Unsqueeze Transpose
  Expand Tile Slice Split Gather GatherElements GatherND Compress Pad CenterCropPad ReverseSequence
  SplitToSequence SequenceAt ConcatFromSequence`);
/** They join or mix their inputs, from this one on. */
const JOINS = new Map([
  ...['Concat', 'Add', 'Sub', 'Sum', 'SequenceConstruct'].map((name) => [name, 0] as const),
  ['Where', 1],
]);
const PRODUCTS = setOf('Conv MatMul Gemm Einsum');

/** Follows nodes in their order, in a graph whose names are all different. */
export class Origins {
  readonly #weights: ReadonlyMap<string, Weight>;
  readonly #producers = new Map<string, Node>();
  /** For a copy, the value that the first in its chain was made from. */
  readonly #originals = new Map<string, string>();
  readonly #origins = new Map<string, Origin | undefined>();

  constructor(weights: ReadonlyMap<string, Weight>) {
    this.#weights = weights;
  }

  /** Hands the inputs of a node to its subgraphs, whose own inputs line up with them. */
  enter(node: Node): void {
    for (const { inputs } of subgraphsOf(node)) {
      for (const [at, { name }] of inputs.entries()) {
        this.#origins.set(name, this.#originOf(node.inputs[at]));
      }
    }
  }

  /** Takes in a node, after those of its subgraphs. */
  leave(node: Node): void {
    const subgraphs = subgraphsOf(node);
    const origin = this.#resultOf(node);
    // A loop's body gives its condition first.
    const first = node.operator === 'Loop' ? 1 : 0;
    for (const [at, name] of node.outputs.entries()) {
      if (name === '') continue;
      this.#producers.set(name, node);
      if (COPIES.has(node.operator)) this.#originals.set(name, this.#original(node.inputs[0]));
      const given = subgraphs.map(({ outputs }) => outputs[first + at]?.name);
      const isSpectrum = given.length > 0 && this.#joined(given) === 'spectrum';
      if (node.operator !== 'Constant') this.#origins.set(name, isSpectrum ? 'spectrum' : origin);
    }
  }

  /** Whether the value is a transform's result, however moved, scaled or mixed with others. */
  isSpectrum(name: string): boolean {
    return this.#originOf(name) === 'spectrum';
  }

  /** The inputs of the node that gives `name`, or none if it is not this operator. */
  inputsOf(operator: string, name: string | undefined): readonly string[] {
    const node = this.#producers.get(this.#original(name));
    return node?.operator === operator ? node.inputs : [];
  }

  areSame(a: string | undefined, b: string): boolean {
    return this.#original(a) === this.#original(b);
  }

  /** The number that a constant is, or else NaN. */
  numberOf(name: string | undefined): number {
    const original = this.#original(name);
    const tensor = this.#tensorOf(original);
    if (tensor) return elementCount(tensor.shape) === 1 ? Number(decode(tensor)[0]) : NaN;
    const node = this.#producers.get(original);
    const [only] = node?.operator === 'Constant' ? node.attributes.values() : [];
    const isList = only?.kind === 'floats' || only?.kind === 'integers';
    return isList && only.value.length === 1 ? Number(only.value[0]) : NaN;
  }

  #original(name = ''): string {
    return this.#originals.get(name) ?? name;
  }

  #tensorOf(name: string): Weight | undefined {
    const node = this.#producers.get(name);
    const value = node?.operator === 'Constant' ? node.attributes.get('value') : undefined;
    return value?.kind === 'tensor' ? value.value : this.#weights.get(name);
  }

  #originOf(name = ''): Origin | undefined {
    if (!this.#origins.has(name)) {
      const tensor = this.#tensorOf(name);
      const isConstant = tensor || this.#producers.get(name)?.operator === 'Constant';
      if (isConstant) this.#origins.set(name, tensor && isBasis(tensor) ? 'basis' : 'constant');
    }
    return this.#origins.get(name);
  }

  #resultOf({ operator, inputs }: Node): Origin | undefined {
    const has = (origin: Origin): boolean => inputs.some((name) => this.#originOf(name) === origin);
    if (operator === 'DFT' || operator === 'STFT') return 'spectrum';
    if (operator === 'ConstantOfShape') return 'constant';
    if (PRODUCTS.has(operator)) return has('basis') ? 'spectrum' : undefined;
    if (MOVES.has(operator)) return this.#originOf(inputs[0]);
    if (operator === 'Mul') return has('spectrum') ? 'spectrum' : this.#joined(inputs);
    const first = JOINS.get(operator);
    return first === undefined ? undefined : this.#joined(inputs.slice(first));
  }

  /** What has a part of no known origin has none. */
  #joined(names: readonly (string | undefined)[]): Origin | undefined {
    const origins = names.map((name) => this.#originOf(name));
    return ([undefined, 'spectrum', 'basis', 'constant'] as const).find((x) => origins.includes(x));
  }
}
