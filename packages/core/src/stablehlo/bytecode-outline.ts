import type { Steps } from '../async/steps.js';
import { Amendments } from './amendments.js';
import { Attributes, isKnown, partsOf } from './attributes.js';
import { findOperations, type Operation } from './operations.js';
import {
  CALLEES,
  DEVICE_COUNTS,
  DEVICE_LISTS,
  DONOR_MARKS,
  donorEntry,
  type FunctionFacts,
  type Outline,
  onlyCrops,
  signedOrder,
} from './outline.js';
import { readTables, type Tables } from './tables.js';

export function* outlineBytecode(file: Buffer): Steps<Outline> {
  const tables = yield* readTables(file);
  const outline = new BytecodeOutline(tables);
  for (const operation of yield* findOperations(tables, isKnown)) {
    yield;
    outline.take(operation);
  }
  return outline;
}

class BytecodeOutline implements Outline {
  readonly functions = new Map<string, FunctionFacts>();
  highestDevice = -1;
  declaredDevices = 1;
  hasCroppingWindow = false;
  readonly #tables: Tables;
  readonly #attributes: Attributes;
  readonly #factsByOperation = new Map<Operation, FunctionFacts>();
  /** Those of signed integers that do not say so. */
  readonly #comparisons: Operation[] = [];
  readonly #booleanSums: Operation[] = [];
  #main: Operation | undefined;

  constructor(tables: Tables) {
    this.#tables = tables;
    this.#attributes = new Attributes(tables);
  }

  take(operation: Operation): void {
    const attributes = this.#attributes;
    const named = attributes.of(operation);
    const { dialect, kind } = partsOf(operation.name);
    if (kind === 'func') this.#define(operation, attributes.text(named.get('sym_name')) ?? '');
    if (kind.endsWith('compare') && dialect !== 'mhlo') {
      const isUntyped = attributes.isUntyped(named.get('compare_type'));
      if (isUntyped && attributes.kindOf(operation.firstOperandType) === 'signed') {
        this.#comparisons.push(operation);
      }
    }
    if (kind.endsWith('add') && attributes.kindOf(operation.firstOperandType) === 'bool') {
      this.#booleanSums.push(operation);
    }
    if (kind === 'reduce_window') {
      this.hasCroppingWindow ||= onlyCrops((key) => attributes.list(named.get(key)));
    }
    for (const [key, value] of named) {
      if (CALLEES.includes(key)) this.#addCallees(operation, attributes.array(value) ?? [value]);
      if (DEVICE_COUNTS.includes(key)) this.declaredDevices *= attributes.count(value) || 1;
      if (DEVICE_LISTS.includes(key)) {
        this.highestDevice = Math.max(this.highestDevice, 0, ...attributes.list(value));
      }
    }
  }

  *spellOut(donors: ReadonlySet<number>): Steps<Uint8Array> {
    const amendments = new Amendments(this.#tables, this.#attributes);
    for (const comparison of this.#comparisons) {
      yield;
      const order = amendments.parsed(signedOrder(partsOf(comparison.name).dialect));
      amendments.set(comparison, 'compare_type', order);
    }
    for (const sum of this.#booleanSums) {
      yield;
      amendments.rename(sum, sum.name.replace('add', 'or'));
    }
    if (this.#main && donors.size > 0) this.#markDonors(amendments, this.#main, donors);
    return yield* amendments.write();
  }

  #define(operation: Operation, name: string): void {
    const facts = { callees: new Set<string>(), hasBody: operation.argumentCount !== undefined };
    this.functions.set(name, facts);
    this.#factsByOperation.set(operation, facts);
    if (name === 'main') this.#main = operation;
  }

  #addCallees(call: Operation, symbols: readonly number[]): void {
    let owner = call.parent;
    while (owner && !this.#factsByOperation.has(owner)) owner = owner.parent;
    const facts = owner && this.#factsByOperation.get(owner);
    for (const symbol of symbols) {
      const name = this.#attributes.text(symbol);
      if (name !== undefined) facts?.callees.add(name);
    }
  }

  #markDonors(amendments: Amendments, main: Operation, donors: ReadonlySet<number>): void {
    const attributes = this.#attributes;
    const dialect = partsOf(main.name).dialect === 'vhlo' ? 'vhlo' : 'builtin';
    const mark = donorEntry(dialect).map((text) => amendments.parsed(text));
    const before = attributes.array(attributes.of(main).get('arg_attrs'));
    const after = Array.from({ length: main.argumentCount ?? 0 }, (_, position) => {
      const pairs = attributes.pairs(before?.[position]);
      const isMarked = pairs.some(([key]) => DONOR_MARKS.includes(attributes.text(key) ?? ''));
      const needsMark = donors.has(position) && !isMarked;
      return amendments.dictionary(dialect, needsMark ? [...pairs, mark] : pairs);
    });
    amendments.set(main, 'arg_attrs', amendments.array(dialect, after));
  }
}
