// The spellings of the numbers that have a facet.

import { literal } from '../language/symbols.js';
import { EMPTY, NOTHING, type Term, type Terms } from '../language/terms.js';
import { adjacent, decimalOf, divide, greatestDivisor, scaled } from './decimal.js';
import { type Bounds, type Facet, TYPES } from './facet.js';

/** The most digits before the point, and after it, unless the bounds need more. */
const DIGITS = 19;
/** A decimal of so many digits parses to a number that is spelled the same. */
const EXACT_DIGITS = 15;
/** The places of a number that must not be whole. */
const FRACTION_PLACES = 6;
const ZERO = 0x30;

/** Numbers in units of the last of `places`: the multiples of `step` from `low` to `high`. */
interface Grid {
  readonly low: bigint;
  readonly high: bigint;
  readonly step: bigint;
  readonly places: number;
  readonly needsFraction: boolean;
}

interface Rest {
  readonly length: number;
  readonly low: bigint;
  readonly high: bigint;
  readonly remainder: bigint;
  readonly needsFraction: boolean;
}

export function numbers(terms: Terms, facet: Facet): Term {
  const minus = literal(terms, '-');
  const ways = withoutExcluded(facet).flatMap(([min, max]) => [
    magnitudes(terms, facet, Math.max(min, 0), max),
    terms.pair(minus, magnitudes(terms, facet, Math.max(-max, Number.MIN_VALUE), -min)),
  ]);
  return terms.or(ways);
}

function withoutExcluded({ range: [min, max], excluded }: Facet): Bounds[] {
  const holes = excluded.filter((value) => typeof value === 'number').sort((a, b) => a - b);
  const starts = [min, ...holes.map((hole) => Math.max(min, adjacent(hole, 1)))];
  const ends = [...holes.map((hole) => Math.min(max, adjacent(hole, -1))), max];
  return starts.map((start, at) => [start, ends[at] as number]);
}

/** Parsing keeps the order of decimals, so one between the bounds' spellings parses to one between them. */
function magnitudes(terms: Terms, facet: Facet, min: number, max: number): Term {
  if (min > max || !Number.isFinite(min)) return NOTHING;
  terms.spend(500 + 100 * facet.multiples.length);
  const grid = gridOf(facet, min, Math.min(max, Number.MAX_VALUE));
  const plain = new Digits(terms, grid).all();
  const isFree = (facet.types & TYPES.number) === TYPES.number && facet.multiples.length === 0;
  return isFree && min <= 1e-99 && max >= 1e100 ? terms.or([plain, scientific(terms)]) : plain;
}

function gridOf({ types, multiples }: Facet, min: number, max: number): Grid {
  const factors = types & TYPES.fraction ? multiples : [...multiples, 1];
  const needsFraction = !(types & TYPES.integer);
  const isExact = needsFraction || multiples.length > 0;
  const free = needsFraction ? FRACTION_PLACES : Math.max(DIGITS, decimalOf(max).places + 1);
  const own = factors.map((factor) => decimalOf(factor).places);
  const common = own.reduce((most, places) => Math.max(most, places), own.length > 0 ? 0 : free);
  const multiple = factors
    .map((factor) => scaled(factor, common, 1))
    .reduce((a, b) => (a / greatestDivisor(a, b)) * b, 1n);
  const spare =
    own.length > 0 ? greatestDivisor(trailingUnit(multiple), 10n ** BigInt(common)) : 1n;
  const places = common - (`${spare}`.length - 1);
  const low = scaled(min, places, 1);
  const width = isExact ? EXACT_DIGITS : Math.max(DIGITS + places, `${low}`.length + 1);
  const high = least(scaled(max, places, -1), 10n ** BigInt(width) - 1n);
  return { low, high, step: multiple / spare, places, needsFraction };
}

/** The greatest power of ten that divides a number. */
function trailingUnit(value: bigint): bigint {
  return 10n ** BigInt(/0*$/.exec(`${value}`)?.[0].length ?? 0);
}

function least(a: bigint, b: bigint): bigint {
  return a < b ? a : b;
}

function scientific(terms: Terms): Term {
  const digit = terms.set([[ZERO, ZERO + 10]]);
  const either = (signs: string): Term => terms.or([...signs].map((sign) => literal(terms, sign)));
  return terms.sequence([
    terms.set([[ZERO + 1, ZERO + 10]]),
    terms.optional(terms.pair(literal(terms, '.'), terms.repeat(digit, 1, DIGITS))),
    either('eE'),
    terms.optional(either('+-')),
    terms.repeat(digit, 1, 2),
  ]);
}

/** Spells a grid's numbers digit by digit. */
class Digits {
  readonly #terms: Terms;
  readonly #grid: Grid;
  readonly #known = new Map<string, Term>();

  constructor(terms: Terms, grid: Grid) {
    this.#terms = terms;
    this.#grid = grid;
  }

  all(): Term {
    const { low, high, places, needsFraction } = this.#grid;
    const ways: Term[] = [];
    for (let length = places + 1, from = 0n; from <= high; length++) {
      const to = 10n ** BigInt(length);
      const bounds = { low: low > from ? low : from, high: least(high, to - 1n) };
      ways.push(this.#rest({ length, ...bounds, remainder: 0n, needsFraction }));
      from = to;
    }
    return this.#terms.or(ways);
  }

  /**
   * The last `length` digits, which as a number are from `low` to `high`, and make a multiple with
   * `remainder`. Zeros at the end of a fraction may be left out.
   */
  #rest(rest: Rest): Term {
    const { length, low, high, remainder, needsFraction } = rest;
    const { step, places } = this.#grid;
    const lowest = divide(low + remainder, step, 1) * step - remainder;
    // If two multiples in a row are whole, all are.
    const first = [lowest, lowest + step].find(
      (value) => !needsFraction || value % 10n ** BigInt(places) !== 0n,
    );
    if (first === undefined || first > high) return NOTHING;
    const terms = this.#terms;
    const make = (): Term => {
      const point = length === places ? literal(terms, '.') : EMPTY;
      const more = length > 0 ? terms.pair(point, this.#digit(rest)) : NOTHING;
      return length <= places && first === 0n ? terms.optional(more) : more;
    };
    const key = `${length},${low},${high},${remainder},${needsFraction}`;
    const term = this.#known.get(key) ?? terms.lazy(make);
    this.#known.set(key, term);
    return term;
  }

  #digit({ length, low, high, remainder, needsFraction }: Rest): Term {
    const { step, places } = this.#grid;
    const unit = 10n ** BigInt(length - 1);
    const ways: Term[] = [];
    for (let digit = low / unit; digit <= high / unit; digit++) {
      const base = digit * unit;
      const rest = this.#rest({
        length: length - 1,
        low: low > base ? low - base : 0n,
        high: least(high - base, unit - 1n),
        remainder: (remainder + base) % step,
        needsFraction: needsFraction && (length > places || digit === 0n),
      });
      ways.push(this.#terms.pair(this.#terms.symbol(ZERO + Number(digit)), rest));
    }
    return this.#terms.or(ways);
  }
}
