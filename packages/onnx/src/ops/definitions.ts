import { elementCount } from '@tensorport/core/backend';
import { decode } from '@tensorport/graph/ir';
import type { Node, Weight } from '../read/graph.js';

/** They give their first input again, perhaps in another type. */
const COPIES = new Set(['Identity', 'Cast', 'CastLike']);

/** What defines each value, apart from copies. It takes nodes in order, whose names are all different. */
export class Definitions {
  readonly #weights: ReadonlyMap<string, Weight>;
  readonly #producers = new Map<string, Node>();
  /** For a copy, the value that the first in its chain was made from. */
  readonly #originals = new Map<string, string>();

  constructor(weights: ReadonlyMap<string, Weight>) {
    this.#weights = weights;
  }

  add(node: Node): void {
    for (const name of node.outputs.filter(Boolean)) {
      this.#producers.set(name, node);
      if (COPIES.has(node.operator)) this.#originals.set(name, this.original(node.inputs[0]));
    }
  }

  producerOf(name: string): Node | undefined {
    return this.#producers.get(name);
  }

  /** The inputs of the node that gives `name`, or none if it is not this operator. */
  inputsOf(operator: string, name: string | undefined): readonly string[] {
    const node = this.#producers.get(this.original(name));
    return node?.operator === operator ? node.inputs : [];
  }

  areSame(a: string | undefined, b: string): boolean {
    return this.original(a) === this.original(b);
  }

  /** The number that a constant is, or else NaN. */
  numberOf(name: string | undefined): number {
    const original = this.original(name);
    const tensor = this.tensorOf(original);
    if (tensor) return elementCount(tensor.shape) === 1 ? Number(decode(tensor)[0]) : NaN;
    const node = this.#producers.get(original);
    const [only] = node?.operator === 'Constant' ? node.attributes.values() : [];
    const isList = only?.kind === 'floats' || only?.kind === 'integers';
    return isList && only.value.length === 1 ? Number(only.value[0]) : NaN;
  }

  original(name = ''): string {
    return this.#originals.get(name) ?? name;
  }

  tensorOf(name: string): Weight | undefined {
    const node = this.#producers.get(name);
    const value = node?.operator === 'Constant' ? node.attributes.get('value') : undefined;
    return value?.kind === 'tensor' ? value.value : this.#weights.get(name);
  }
}
