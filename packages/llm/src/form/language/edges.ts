// What may follow each symbol: Brzozowski's derivatives, for all symbols at once.

import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import {
  complement,
  type Edge,
  EMPTY,
  EVERYTHING,
  NOTHING,
  type Range,
  type Rule,
  type Term,
  type Terms,
} from './terms.js';

/** Whether the term has the empty text. */
export function isNullable(term: Term): boolean {
  term.isNullable ??= !term.isDead && findNullable(term);
  return term.isNullable;
}

function findNullable(term: Term): boolean {
  switch (term.kind) {
    case 'set':
    case 'capture':
      return false;
    case 'empty':
      return true;
    case 'pair':
      return isNullable(term.head) && isNullable(term.tail);
    case 'or':
      return term.parts.some(isNullable);
    case 'and':
      return term.parts.every(isNullable);
    case 'not':
      return !isNullable(term.body);
    case 'repeat':
      return term.min === 0 || isNullable(term.body);
    case 'rule':
      return isNullable(term.body);
    case 'lazy':
      return isNullable(force(term));
  }
}

function force(term: Term & { kind: 'lazy' }): Term {
  term.made ??= term.make();
  return term.made;
}

/** In order, and for no symbol twice. */
export function edgesOf(terms: Terms, term: Term): readonly Edge[] {
  term.edges ??= term.isDead ? [] : findEdges(terms, term).filter(({ target }) => !target.isDead);
  return term.edges;
}

/** What may follow one symbol. */
export function after(terms: Terms, term: Term, symbol: number): Term {
  const edge = edgesOf(terms, term).find(({ to }) => symbol < to);
  return edge && edge.from <= symbol ? edge.target : NOTHING;
}

/** Whether a term has the text of these symbols. */
export function has(terms: Terms, term: Term, symbols: Iterable<number>): boolean {
  let rest = term;
  for (const symbol of symbols) rest = after(terms, rest, symbol);
  return isNullable(rest);
}

function findEdges(terms: Terms, term: Term): readonly Edge[] {
  switch (term.kind) {
    case 'set':
      return edgesTo(term.ranges, EMPTY);
    case 'empty':
      return [];
    case 'pair': {
      const inHead = followedBy(terms, term.head, term.tail);
      if (!isNullable(term.head)) return inHead;
      return merge(terms, [...inHead, ...edgesOf(terms, term.tail)], (found) => terms.or(found));
    }
    case 'or':
    case 'and': {
      const edges = term.parts.flatMap((part) => edgesOf(terms, part));
      return merge(terms, edges, (found) => {
        if (term.kind === 'or') return terms.or(found);
        return found.length === term.parts.length ? terms.and(found) : NOTHING;
      });
    }
    case 'not':
      return opposites(terms, edgesOf(terms, term.body));
    case 'repeat':
      return followedBy(terms, term.body, restOfRepeat(terms, term));
    case 'capture':
      return followedBy(terms, term.inside, term.glimpse);
    case 'rule':
      return edgesOfRule(terms, term);
    case 'lazy':
      return edgesOf(terms, force(term));
  }
}

/** What follows a repeat's first round. */
export function restOfRepeat(terms: Terms, { body, min, max }: Term & { kind: 'repeat' }): Term {
  return terms.repeat(body, Math.max(min - 1, 0), max - 1);
}

const entered = new Set<Rule>();

function edgesOfRule(terms: Terms, rule: Rule): readonly Edge[] {
  if (entered.has(rule)) {
    const detail = `the rule ${quote(rule.name)} is left-recursive: it can start with itself.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, { fix: 'Repeat with `*` instead.' });
  }
  entered.add(rule);
  try {
    return edgesOf(terms, rule.body);
  } finally {
    entered.delete(rule);
  }
}

function edgesTo(ranges: readonly Range[], target: Term): Edge[] {
  return ranges.map(([from, to]) => ({ from, to, target }));
}

function followedBy(terms: Terms, head: Term, tail: Term): Edge[] {
  return edgesOf(terms, head).map(({ from, to, target }) => ({
    from,
    to,
    target: terms.append(target, tail),
  }));
}

function opposites(terms: Terms, edges: readonly Edge[]): Edge[] {
  const gaps = edgesTo(complement(edges.map(({ from, to }) => [from, to])), EVERYTHING);
  const negated = edges.map(({ from, to, target }) => ({ from, to, target: terms.not(target) }));
  return [...gaps, ...negated].sort((a, b) => a.from - b.from);
}

/** Cuts edges where they overlap, and gives each piece what `join` makes of its targets. */
function merge(terms: Terms, edges: readonly Edge[], join: (targets: Term[]) => Term): Edge[] {
  const cuts = [...new Set(edges.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const places = new Map(cuts.map((cut, at) => [cut, at]));
  const pieces = cuts.map((): Term[] => []);
  for (const { from, to, target } of edges) {
    const [first, end] = [places.get(from) as number, places.get(to) as number];
    terms.spend(end - first);
    for (let at = first; at < end; at++) pieces[at]?.push(target);
  }
  const merged: { from: number; to: number; target: Term }[] = [];
  for (const [at, targets] of pieces.entries()) {
    if (targets.length === 0) continue;
    const edge = { from: cuts[at] as number, to: cuts[at + 1] as number, target: join(targets) };
    const last = merged.at(-1);
    if (last?.target === edge.target && last.to === edge.from) last.to = edge.to;
    else merged.push(edge);
  }
  return merged;
}
