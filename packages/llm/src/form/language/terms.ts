// Languages over integers, as expressions that are the same object wherever they are spelled the same.

import { TensorportError } from '@tensorport/core';

/** The integers from the first up to the second, which is not among them. */
export type Range = readonly [from: number, to: number];

/** After a symbol from `from` up to `to`, the rest of a text is in `target`. */
export interface Edge {
  readonly from: number;
  readonly to: number;
  readonly target: Term;
}

/** A term that stands for another, which may contain it. */
export interface Rule {
  readonly kind: 'rule';
  readonly name: string;
  body: Term;
}

/** A text that is not empty, and then a term that depends on that text. */
export interface Capture {
  /** The rest of the text, and what has come of it. */
  readonly inside: Term;
  readonly text: readonly number[];
  follow(text: readonly number[]): Term;
  /** What may follow any of the texts. Edges lead here, and only `advance` leads to `follow`. */
  readonly glimpse: Term;
}

type Shape =
  | { readonly kind: 'set'; readonly ranges: readonly Range[] }
  | { readonly kind: 'pair'; readonly head: Term; readonly tail: Term }
  | { readonly kind: 'or' | 'and'; readonly parts: readonly Term[] }
  | { readonly kind: 'not'; readonly body: Term }
  | { readonly kind: 'repeat'; readonly body: Term; readonly min: number; readonly max: number }
  | { readonly kind: 'lazy'; readonly make: () => Term; made?: Term }
  | ({ readonly kind: 'capture' } & Capture)
  | { readonly kind: 'empty' }
  | Rule;

export type Term = Shape & {
  readonly id: number;
  /** It is known to have no text. */
  isDead?: boolean;
  isNullable?: boolean;
  edges?: readonly Edge[];
};

export const NOTHING: Term = { kind: 'or', parts: [], id: 0, isDead: true };
export const EMPTY: Term = { kind: 'empty', id: 1 };
export const EVERYTHING: Term = { kind: 'not', body: NOTHING, id: 2 };

/** Above every symbol. */
export const SYMBOLS = 2 ** 30;

/** What a term costs, where an item of a list that is passed over costs 1. */
const TERM_COST = 16;
/** So many parts take about the memory of a term. */
const PARTS_IN_A_TERM = 16;
export const BUDGET = 400_000 * TERM_COST;

/** Makes the terms of one grammar, and bounds the work that is done on them. */
export class Terms {
  readonly #subject: string;
  readonly #known = new Map<string, Term>();
  #size = EVERYTHING.id + 1;
  #parts = 0;
  #spent = 0;
  #limit = BUDGET;
  #hasCaptures = false;

  /** `subject` is what errors call the grammar. */
  constructor(subject: string) {
    this.#subject = subject;
  }

  /** In terms, of which one with many parts counts as several. */
  get size(): number {
    return this.#size + Math.floor(this.#parts / PARTS_IN_A_TERM);
  }

  get hasCaptures(): boolean {
    return this.#hasCaptures;
  }

  /** Counts work, and throws once there has been too much since `renew`. */
  spend(work: number): void {
    this.#spent += work;
    if (this.#spent <= this.#limit) return;
    const detail = `${this.#subject} is too large or too ambiguous to follow.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Simplify it.' });
  }

  /** Allows so much work from now on. */
  renew(limit: number): void {
    this.#spent = 0;
    this.#limit = limit;
  }

  get unspent(): number {
    return this.#limit - this.#spent;
  }

  /** One symbol of these. */
  set(given: readonly Range[]): Term {
    const ranges = union(given);
    if (ranges.length === 0) return NOTHING;
    this.spend(ranges.length);
    return this.#intern(`s${ranges.join()}`, { kind: 'set', ranges });
  }

  symbol(symbol: number): Term {
    return this.set([[symbol, symbol + 1]]);
  }

  /** Just these symbols, in turn. */
  word(symbols: Iterable<number>): Term {
    return this.sequence(Array.from(symbols, (symbol) => this.symbol(symbol)));
  }

  pair(head: Term, tail: Term): Term {
    if (head.isDead || tail.isDead) return NOTHING;
    if (head === EMPTY) return tail;
    if (tail === EMPTY) return head;
    return this.#intern(`p${head.id},${tail.id}`, { kind: 'pair', head, tail });
  }

  /** As `pair`, but nested to the right, so that a deep state shares all but its top with the one before. */
  append(head: Term, tail: Term): Term {
    const parts: Term[] = [];
    let last = head;
    for (; last.kind === 'pair'; last = last.tail) parts.push(last.head);
    return this.sequence([...parts, last, tail]);
  }

  sequence(parts: readonly Term[]): Term {
    return parts.reduceRight((tail, head) => this.pair(head, tail), EMPTY);
  }

  or(parts: readonly Term[]): Term {
    return this.#join('or', parts, NOTHING, EVERYTHING);
  }

  /** Such a term may have no text though it has edges, so a grammar takes it only through a `Speller`. */
  and(parts: readonly Term[]): Term {
    return this.#join('and', parts, EVERYTHING, NOTHING);
  }

  /** What is said of `and` holds here too. */
  not(body: Term): Term {
    if (body === NOTHING) return EVERYTHING;
    return body.kind === 'not' ? body.body : this.#intern(`n${body.id}`, { kind: 'not', body });
  }

  repeat(body: Term, min: number, max: number = Number.POSITIVE_INFINITY): Term {
    if (min > max) return NOTHING;
    if (max === 0 || body === EMPTY) return EMPTY;
    if (body.isDead) return min === 0 ? EMPTY : NOTHING;
    if (min === 1 && max === 1) return body;
    return this.#intern(`r${body.id},${min},${max}`, { kind: 'repeat', body, min, max });
  }

  optional(body: Term): Term {
    return this.or([EMPTY, body]);
  }

  /** A new rule, whose body is for the caller to set. */
  rule(name = ''): Term & Rule {
    this.spend(TERM_COST);
    return { kind: 'rule', name, body: NOTHING, id: this.#size++ };
  }

  /** A term that is made when a reply comes to it. It must have a text, and no rule that is not pruned. */
  lazy(make: () => Term): Term {
    this.spend(TERM_COST);
    return { kind: 'lazy', make, id: this.#size++ };
  }

  /** What is said of `lazy` holds here too. */
  capture({ inside, text, follow, glimpse }: Capture): Term {
    this.spend(TERM_COST);
    this.#hasCaptures = true;
    return { kind: 'capture', inside, text, follow, glimpse, id: this.#size++ };
  }

  /** A rule for each state that is reached from `start`. States that are equal as JSON are one. */
  machine<State>(start: State, bodyOf: (state: State, go: (next: State) => Term) => Term): Term {
    const rules = new Map<string, readonly [State, Term & Rule]>();
    const go = (state: State): Term => {
      const key = JSON.stringify(state);
      const entry = rules.get(key) ?? [state, this.rule()];
      rules.set(key, entry);
      return entry[1];
    };
    const first = go(start);
    for (const [state, rule] of rules.values()) rule.body = bodyOf(state, go);
    return first;
  }

  #join(kind: 'or' | 'and', given: readonly Term[], neutral: Term, absorbing: Term): Term {
    const distinct = new Set<Term>();
    for (const part of given) {
      if (part.kind === kind) for (const inner of part.parts) distinct.add(live(inner));
      else distinct.add(live(part));
    }
    this.spend(given.length + distinct.size);
    distinct.delete(neutral);
    if (distinct.has(absorbing)) return absorbing;
    const parts = [...distinct].sort((a, b) => a.id - b.id);
    if (parts.length < 2) return parts[0] ?? neutral;
    return this.#intern(`${kind}${parts.map(({ id }) => id).join()}`, { kind, parts });
  }

  #intern(key: string, shape: Shape): Term {
    this.spend(1);
    let term = this.#known.get(key);
    if (!term) {
      this.spend(TERM_COST);
      term = Object.assign(shape, { id: this.#size++ });
      this.#known.set(key, term);
      if ('parts' in term) this.#parts += term.parts.length;
    }
    return term;
  }
}

function live(term: Term): Term {
  return term.isDead ? NOTHING : term;
}

/** The same integers as ranges that are in order and do not touch. */
function union(ranges: readonly Range[]): Range[] {
  const merged: [number, number][] = [];
  for (const [from, to] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (from >= to) continue;
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}

/** The integers of `within` that are in none of `ranges`. */
export function complement(ranges: readonly Range[], within: Range = [0, SYMBOLS]): Range[] {
  const bounds = [0, ...union(ranges).flat(), SYMBOLS];
  const gaps = bounds.flatMap((from, at): Range[] =>
    at % 2 === 0 ? [[from, bounds[at + 1] as number]] : [],
  );
  return clip(gaps, within);
}

/** The integers of `ranges` that are within one more. */
export function clip(ranges: readonly Range[], [low, high]: Range): Range[] {
  return union(ranges.map(([from, to]) => [Math.max(from, low), Math.min(to, high)]));
}
