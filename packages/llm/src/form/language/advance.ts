// Moves a reply's state over a symbol that it has chosen.

import { after, edgesOf, isNullable, restOfRepeat } from './edges.js';
import { type Capture, NOTHING, type Term, type Terms } from './terms.js';

/** As `after`, but a capture learns its text, which edges cannot teach it as they are for ranges. */
export function advance(terms: Terms, state: Term, symbol: number): Term {
  if (!terms.hasCaptures) return after(terms, state, symbol);
  const known = new Map<Term, Term>();
  const move = (term: Term): Term => {
    const plain = after(terms, term, symbol);
    const moved = known.get(term) ?? (plain.isDead ? NOTHING : (moveParts(term) ?? plain));
    known.set(term, moved);
    return moved;
  };
  const moveParts = (term: Term): Term | undefined => {
    switch (term.kind) {
      case 'pair': {
        const inTail = isNullable(term.head) ? move(term.tail) : NOTHING;
        return terms.or([terms.append(move(term.head), term.tail), inTail]);
      }
      case 'or':
        return terms.or(term.parts.map(move));
      case 'repeat':
        return terms.append(move(term.body), restOfRepeat(terms, term));
      case 'rule':
        return move(term.body);
      case 'lazy':
        return term.made && move(term.made);
      case 'capture':
        return moveCapture(terms, term, symbol);
      default:
        return undefined;
    }
  };
  return move(state);
}

function moveCapture(terms: Terms, capture: Capture, symbol: number): Term {
  const inside = after(terms, capture.inside, symbol);
  const text = [...capture.text, symbol];
  return terms.or([
    edgesOf(terms, inside).length > 0 ? terms.capture({ ...capture, inside, text }) : NOTHING,
    isNullable(inside) ? capture.follow(text) : NOTHING,
  ]);
}
