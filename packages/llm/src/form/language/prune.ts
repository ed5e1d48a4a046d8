// Finds the terms that have no text, so that a reply is never led where it cannot end.

import type { Term } from './terms.js';

/** Marks each such term under `root` as dead. It comes after the rules' bodies, and before any edge. */
export function prune(root: Term): void {
  const parents = new Map<Term, Term[]>([[root, []]]);
  for (const term of parents.keys()) {
    for (const part of partsOf(term)) {
      if (!parents.get(part)?.push(term)) parents.set(part, [term]);
    }
  }
  const live = new Set([...parents.keys()].filter(needsNoPart));
  for (const term of live) {
    for (const parent of parents.get(term) ?? []) {
      if (parent.kind !== 'pair' || (live.has(parent.head) && live.has(parent.tail))) {
        live.add(parent);
      }
    }
  }
  for (const term of parents.keys()) if (!live.has(term)) term.isDead = true;
}

function partsOf(term: Term): readonly Term[] {
  if (term.kind === 'pair') return [term.head, term.tail];
  if ('parts' in term) return term.parts;
  return 'body' in term ? [term.body] : [];
}

function needsNoPart(term: Term): boolean {
  return term.kind === 'repeat'
    ? term.min === 0
    : ['set', 'empty', 'lazy', 'capture'].includes(term.kind);
}
