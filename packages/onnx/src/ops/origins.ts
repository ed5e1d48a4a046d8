// Where a graph's values come from. It is read from the nodes, so stages and shapes do not matter.

import { type Node, subgraphsOf } from '../read/graph.js';
import { isBasis } from './basis.js';
import { Definitions } from './definitions.js';

/** A spectrum is what a transform gives, and a basis is a constant that does a transform's work. */
type Origin = 'spectrum' | 'basis' | 'constant';

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

/** They move, scale or add up the elements of their first input. */
const MOVES = setOf(`Identity Cast CastLike Neg Div Reshape Flatten Squeeze Unsqueeze Transpose
  Expand Tile Slice Split Gather GatherElements GatherND Compress Pad CenterCropPad ReverseSequence
  SplitToSequence SequenceAt ConcatFromSequence ReduceSum ReduceMean`);
/** They join or mix their inputs, from this one on. */
const JOINS = new Map([
  ...['Concat', 'Add', 'Sub', 'Sum', 'SequenceConstruct'].map((name) => [name, 0] as const),
  ['Where', 1],
]);
const PRODUCTS = setOf('Conv MatMul Gemm Einsum');

/** Follows the results of transforms through a graph. */
export class Origins extends Definitions {
  readonly #origins = new Map<string, Origin | undefined>();

  /** Hands the inputs of a node to its subgraphs, whose own inputs line up with them. */
  enter(node: Node): void {
    for (const { inputs } of subgraphsOf(node)) {
      for (const [at, { name }] of inputs.entries()) {
        this.#origins.set(name, this.#originOf(node.inputs[at]));
      }
    }
  }

  /** Takes in a node, after those of its subgraphs. */
  override add(node: Node): void {
    super.add(node);
    const subgraphs = subgraphsOf(node);
    const origin = this.#resultOf(node);
    // A loop's body gives its condition first.
    const first = node.operator === 'Loop' ? 1 : 0;
    for (const [at, name] of node.outputs.entries()) {
      if (name === '') continue;
      const given = subgraphs.map(({ outputs }) => outputs[first + at]?.name);
      const isSpectrum = given.length > 0 && this.#joined(given) === 'spectrum';
      if (node.operator !== 'Constant') this.#origins.set(name, isSpectrum ? 'spectrum' : origin);
    }
  }

  /** Whether the value is a transform's result, however moved, scaled or mixed with others. */
  isSpectrum(name: string): boolean {
    return this.#originOf(name) === 'spectrum';
  }

  #originOf(name = ''): Origin | undefined {
    if (!this.#origins.has(name)) {
      const tensor = this.tensorOf(name);
      const isConstant = tensor || this.producerOf(name)?.operator === 'Constant';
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
