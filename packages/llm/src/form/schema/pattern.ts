// Reads a regular expression as the language of the strings in which it finds a match.

import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { CODE_POINTS } from '../language/symbols.js';
import {
  complement,
  EMPTY,
  EVERYTHING,
  NOTHING,
  type Range,
  type Term,
  type Terms,
} from '../language/terms.js';

/** Whether an element is at the start of the string, past it, or either. */
type Place = 'start' | 'later' | 'either';

/** A valid pattern has a feature that no finite automaton is made for. Its message names that. */
export class UnsupportedPattern extends Error {}

const LINE_ENDS = /[\n\r\u2028\u2029]/u.source;
const LAST_SPACE = 0xfeff;
const knownSets = new Map<string, readonly Range[]>();

/** A language of code points. A pattern that is not valid is a `SyntaxError`. */
export function readPattern(terms: Terms, source: string): Term {
  const { alternatives } = parse(source);
  const reader = new Reader(terms);
  const skipped = terms.pair(terms.set([[0, CODE_POINTS]]), EVERYTHING);
  return terms.or([
    reader.alternatives(alternatives, EVERYTHING, 'start'),
    terms.pair(skipped, reader.alternatives(alternatives, EVERYTHING, 'later')),
  ]);
}

function parse(source: string): AST.Pattern {
  const parser = new RegExpParser({ ecmaVersion: 2024 });
  try {
    return parser.parsePattern(source, 0, source.length, { unicode: true });
  } catch (error) {
    // Python's patterns escape more punctuation than the flag `u` permits.
    const relaxed = source.replace(/\\(.)/gs, (whole, sign: string) =>
      /[ -/:-@_`~]/.test(sign) ? `\\x${sign.charCodeAt(0).toString(16)}` : whole,
    );
    if (relaxed === source) throw error;
    return parse(relaxed);
  }
}

/** Each method takes `rest`, the language of all that follows, since an assertion looks into that. */
class Reader {
  readonly #terms: Terms;

  constructor(terms: Terms) {
    this.#terms = terms;
  }

  alternatives(ways: readonly AST.Alternative[], rest: Term, place: Place): Term {
    return this.#terms.or(ways.map(({ elements }) => this.#sequence(elements, rest, place)));
  }

  #sequence(elements: readonly AST.Element[], rest: Term, place: Place): Term {
    const firstToMove = elements.findIndex(({ type }) => type !== 'Assertion');
    const placeOf = (at: number): Place =>
      place === 'start' && firstToMove >= 0 && at > firstToMove ? 'either' : place;
    return elements.reduceRight((tail, node, at) => this.#element(node, tail, placeOf(at)), rest);
  }

  #element(node: AST.Element, rest: Term, place: Place): Term {
    switch (node.type) {
      case 'Group':
      case 'CapturingGroup':
        return this.alternatives(node.alternatives, rest, place);
      case 'Assertion':
        return this.#terms.and([this.#assertion(node, place), rest]);
      case 'Quantifier':
        return this.#quantifier(node, rest, place);
      default:
        return this.#terms.pair(this.#terms.set(rangesOf(node)), rest);
    }
  }

  #assertion(node: AST.Assertion, place: Place): Term {
    if (node.kind === 'end') return EMPTY;
    if (node.kind === 'start' && place !== 'either')
      return place === 'start' ? EVERYTHING : NOTHING;
    if (node.kind !== 'lookahead') throw new UnsupportedPattern(node.raw);
    const ahead = this.alternatives(node.alternatives, EVERYTHING, place);
    return node.negate ? this.#terms.not(ahead) : ahead;
  }

  #quantifier({ element, min, max, raw }: AST.Quantifier, rest: Term, place: Place): Term {
    if (!hasAssertion(element)) {
      const body = this.#element(element, EMPTY, place);
      return this.#terms.pair(this.#terms.repeat(body, min, max), rest);
    }
    if (max !== 1) throw new UnsupportedPattern(`an assertion that repeats, in ${raw}`);
    return this.#terms.or([this.#element(element, rest, place), min === 0 ? rest : NOTHING]);
  }
}

function hasAssertion(node: AST.Element): boolean {
  if (node.type === 'Quantifier') return hasAssertion(node.element);
  if (node.type !== 'Group' && node.type !== 'CapturingGroup') return node.type === 'Assertion';
  return node.alternatives.some(({ elements }) => elements.some(hasAssertion));
}

function rangesOf(node: AST.Node): readonly Range[] {
  switch (node.type) {
    case 'Character':
      return [[node.value, node.value + 1]];
    case 'CharacterClassRange':
      return [[node.min.value, node.max.value + 1]];
    case 'CharacterClass': {
      const ranges = node.elements.flatMap(rangesOf);
      return node.negate ? complement(ranges) : ranges;
    }
    case 'CharacterSet': {
      if (node.kind === 'any') return complement(matching(LINE_ENDS, LAST_SPACE));
      const positive = node.raw.slice(0, 2).toLowerCase() + node.raw.slice(2);
      const ranges = matching(positive, node.kind === 'property' ? CODE_POINTS - 1 : LAST_SPACE);
      return node.negate ? complement(ranges) : ranges;
    }
    default:
      throw new UnsupportedPattern(node.raw);
  }
}

/** The code points up to `last` that JavaScript puts in a class. */
function matching(source: string, last: number): readonly Range[] {
  const known = knownSets.get(source);
  if (known) return known;
  const pattern = new RegExp(source, 'u');
  const ranges: [number, number][] = [];
  for (let point = 0; point <= last; point++) {
    if (!pattern.test(String.fromCodePoint(point))) continue;
    const open = ranges.at(-1);
    if (open?.[1] === point) open[1]++;
    else ranges.push([point, point + 1]);
  }
  knownSets.set(source, ranges);
  return ranges;
}
