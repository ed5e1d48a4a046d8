// A search is written as a list of parts, each of which names the wires that it reads and writes.

import type { Value } from '@tensorport/graph/ir';
import { type Graph, identity, type Node, type Port } from '../../../read/graph.js';
import type { Names } from '../../../read/scopes.js';
import { type Operator, operator, partOf } from '../../operator.js';
import { type Settings, settingsOf } from './settings.js';
import type { Wire, Wires } from './wires.js';

/** An operator on wires. */
export interface Part extends Operator {
  readonly name: string;
  readonly reads: readonly Wire[];
  readonly writes: readonly Wire[];
}

/** What a part knows of its node. `label` is for errors that arise when the model runs. */
export type Context = Settings & { readonly label: string };

export function part<const Read extends Wire, const Written extends Wire>(
  name: string,
  { reads, writes }: { reads: readonly Read[]; writes: readonly Written[] },
  lower: (given: Pick<Wires, Read>, context: Context) => Record<Written, Value>,
): Part {
  const whole = operator([0, reads.length], ({ inputs, attributes, label }) => {
    const given = Object.fromEntries(reads.map((wire, at) => [wire, inputs[at]]));
    const results = lower(given as Pick<Wires, Read>, { ...settingsOf(attributes), label });
    return writes.map((wire) => results[wire]);
  });
  return { ...whole, name, reads, writes };
}

/** Collects the nodes that take the place of a search, or those of its loop's body. */
export class Wiring {
  readonly nodes: Node[] = [];
  readonly #node: Node;
  readonly #names: Names;
  readonly #wires: Map<Wire, string>;

  /** Each part gets the attributes of `node`, so those must hold no graphs. */
  constructor(node: Node, names: Names, wires: Iterable<readonly [Wire, string]>) {
    this.#node = node;
    this.#names = names;
    this.#wires = new Map(wires);
  }

  /** The value on a wire, which is the empty name if there is none. */
  get(wire: Wire): string {
    return this.#wires.get(wire) ?? '';
  }

  set(wire: Wire, name: string): void {
    this.#wires.set(wire, name);
  }

  fresh(name: string): string {
    return this.#names.fresh(name);
  }

  /** One with the same wires, and no nodes yet. */
  fork(): Wiring {
    return new Wiring(this.#node, this.#names, this.#wires);
  }

  apply(...parts: readonly Part[]): void {
    for (const { name, reads, writes } of parts) {
      const inputs = reads.map((wire) => this.get(wire));
      for (const wire of writes) this.set(wire, this.fresh(wire));
      const outputs = writes.map((wire) => this.get(wire));
      this.nodes.push({ ...this.#node, part: name, inputs, outputs, captures: [] });
    }
  }

  /** Adds a part that works on one of the caches, which have no wires. */
  onCache(
    name: string,
    inputs: readonly string[],
    integers: Readonly<Record<string, readonly number[]>> = {},
  ): string {
    const output = this.fresh('cache');
    this.nodes.push(partOf(this.#node, name, inputs, output, integers));
    return output;
  }

  /** Adds the nodes of a subgraph, which can be called only once, and returns its outputs. */
  call({ inputs, nodes, outputs }: Graph, given: readonly string[]): string[] {
    const bindings = given.map((name, at) => identity(name, (inputs[at] as Port).name));
    for (const node of bindings.concat(nodes)) this.nodes.push(node);
    return outputs.map(({ name }) => name);
  }
}
