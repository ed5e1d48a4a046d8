// Joins elementwise steps into chains, which run block by block with their values in the cache.

import type { DType } from '@tensorport/core';
import type { Step, StepFunction, Steps, StepType } from '@tensorport/core/backend';
import { STEPS_PER_TURN } from './program/read.js';

/** What native/steps/primitives/chain.cc takes. */
const MAX_OPERANDS = 16;

/** More would leave each of a chain's registers too short a block. */
const MAX_LINKS = 48;

/** A link numbers its chain's operands first, and then the links before it. */
type Link = { readonly dtype: DType } & (
  | { readonly kind: 'literal'; readonly element: number | string }
  | { readonly kind: Step['kind']; readonly name?: string; readonly operands: readonly number[] }
);

/** Steps of one shape, whose results only the chain reads, but for that of the last. */
interface Chain {
  readonly type: StepType;
  /** The results of its steps, the last first. */
  readonly members: number[];
  readonly operands: Set<number>;
  readonly constants: Set<number>;
}

/** Who reads a value: one chain alone, or else anything. */
type Reader = Chain | 'others';

/** The same function, with each chain as one step. It takes time in step with its length. */
export function* fuse(fn: StepFunction): Steps<StepFunction> {
  const fuser = new Fuser(fn);
  yield* fuser.describeValues();
  yield* fuser.findChains();
  return yield* fuser.write();
}

class Fuser {
  readonly #fn: StepFunction;
  readonly #types: StepType[];
  /** By value: the step that gives it, and the one number that fills it, if that is known. */
  readonly #producers: (Step | undefined)[];
  readonly #splats = new Map<number, number | string>();
  readonly #readers = new Map<number, Reader>();
  /** By the value that each gives. */
  readonly #chains = new Map<number, Chain>();

  constructor(fn: StepFunction) {
    this.#fn = fn;
    this.#types = [...fn.parameters];
    this.#producers = fn.parameters.map(() => undefined);
  }

  *describeValues(): Steps<void> {
    for (const [at, step] of this.#fn.steps.entries()) {
      const splat = this.#splatOf(step);
      if (splat !== undefined) this.#splats.set(this.#types.length, splat);
      for (const type of step.results) {
        this.#types.push(type);
        this.#producers.push(step);
      }
      if (at % STEPS_PER_TURN === 0) yield;
    }
  }

  #splatOf(step: Step): number | string | undefined {
    const [type] = step.results;
    if (!type || step.results.length > 1) return undefined;
    if (step.kind === 'broadcast') {
      const x = step.operands[0] as number;
      return this.#types[x]?.dtype === type.dtype ? this.#splats.get(x) : undefined;
    }
    if (step.kind !== 'literal' || !type.shape.every((size) => size === 1)) return undefined;
    const element = step.elements?.length === 1 ? step.elements[0] : undefined;
    return typeof element === 'object' ? undefined : element;
  }

  /** Goes backward, so that all of a value's readers are known when its step is reached. */
  *findChains(): Steps<void> {
    for (const output of this.#fn.outputs) this.#readers.set(output, 'others');
    let value = this.#types.length;
    for (let at = this.#fn.steps.length - 1; at >= 0; at--) {
      const step = this.#fn.steps[at] as Step;
      value -= step.results.length;
      if (this.#isLink(step)) this.#link(step, value);
      else if (step.results.length !== 1 || !this.#isSpent(value)) {
        for (const x of step.operands) this.#readers.set(x, 'others');
      }
      if (at % STEPS_PER_TURN === 0) yield;
    }
  }

  /** A step with shapes that may differ stays alone, where each run checks them. */
  #isLink({ kind, operands, results }: Step): boolean {
    return (
      (kind === 'elementwise' || kind === 'convert' || kind === 'bitcast') &&
      results.length === 1 &&
      operands.length <= 3 &&
      operands.every((x) => haveOneShape(this.#types[x] as StepType, results[0] as StepType))
    );
  }

  /** Whether it is a splat that only chains read, which hold it themselves. */
  #isSpent(value: number): boolean {
    return this.#splats.has(value) && !this.#readers.has(value);
  }

  #link(step: Step, value: number): void {
    const reader = this.#readers.get(value);
    const chain = typeof reader === 'object' && hasRoom(reader, step) ? reader : this.#start(value);
    chain.members.push(value);
    chain.operands.delete(value);
    for (const x of step.operands) {
      if (this.#splats.has(x)) {
        chain.constants.add(x);
        continue;
      }
      chain.operands.add(x);
      this.#readers.set(x, (this.#readers.get(x) ?? chain) === chain ? chain : 'others');
    }
  }

  #start(value: number): Chain {
    const type = this.#types[value] as StepType;
    const chain: Chain = { type, members: [], operands: new Set(), constants: new Set() };
    this.#chains.set(value, chain);
    return chain;
  }

  *write(): Steps<StepFunction> {
    const { parameters, outputs } = this.#fn;
    const numbers = new Int32Array(this.#types.length).map((_, value) => value);
    const numberOf = (value: number): number => numbers[value] as number;
    const steps: Step[] = [];
    let [value, count] = [parameters.length, parameters.length];
    for (const [at, given] of this.#fn.steps.entries()) {
      const step = this.#replacementOf(given, value);
      if (step) {
        steps.push({ ...step, operands: step.operands.map(numberOf) });
        for (const result of step.results.keys()) numbers[value + result] = count++;
      }
      value += given.results.length;
      if (at % STEPS_PER_TURN === 0) yield;
    }
    return { ...this.#fn, steps, outputs: outputs.map(numberOf) };
  }

  /** Nothing, for a step whose work a later chain does. */
  #replacementOf(step: Step, value: number): Step | undefined {
    if (step.results.length !== 1) return step;
    if (!this.#isLink(step)) return this.#isSpent(value) ? undefined : step;
    const chain = this.#chains.get(value);
    if (!chain) return undefined;
    if (chain.members.length === 1 && chain.constants.size === 0) return step;
    const [operands, links] = [[...chain.operands], this.#linksOf(chain)];
    return { kind: 'chain', links, operands, results: [chain.type], label: step.label } as never;
  }

  #linksOf({ members, operands, constants }: Chain): Link[] {
    const held = [...constants, ...members.toReversed()];
    const places = new Map([...operands, ...held].map((value, place) => [value, place]));
    return held.map((value) => {
      const { dtype } = this.#types[value] as StepType;
      const element = this.#splats.get(value);
      if (element !== undefined) return { kind: 'literal', dtype, element };
      const step = this.#producers[value] as Step;
      const own = step.operands.map((x) => places.get(x) as number);
      const named = step.kind === 'elementwise' && { name: step.name };
      return { kind: step.kind, ...named, dtype, operands: own };
    });
  }
}

function hasRoom({ members, operands, constants }: Chain, step: Step): boolean {
  const added = step.operands.length;
  return (
    operands.size + added <= MAX_OPERANDS && members.length + constants.size + added < MAX_LINKS
  );
}

function haveOneShape({ shape: a }: StepType, { shape: b }: StepType): boolean {
  return (
    a.length === b.length &&
    a.every((size, axis) => {
      const other = b[axis];
      return typeof size === 'object' && typeof other === 'object'
        ? size.at === other.at
        : size === other;
    })
  );
}
