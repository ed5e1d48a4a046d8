import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as dims from '../src/ir/dim.js';
import { convert, elementwise, fromSize } from '../src/ir/elementwise.js';
import { elementsOf } from '../src/ir/literal.js';
import { OpenScope } from '../src/ir/open-scope.js';
import { Scope, Sizes } from '../src/ir/scope.js';

const PLAIN = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  floorDivide: (a, b) => (b === 0 ? 0 : Math.floor(a / b)),
  half: (a) => Math.floor(a / 2),
  min: Math.min,
  max: Math.max,
  equal: (a, b) => Number(a === b),
  less: (a, b) => Number(a < b),
  oneIfEqual: (a, b) => Number(a === b),
  oneIfLess: (a, b) => Number(a < b),
  choose: (a, b) => (a < 3 ? a : b),
};

const TRACED = {
  ...dims,
  floorDivide: (a, b) => (dims.equal(b, 0) ? 0 : dims.floorDivide(a, b)),
  half: (a) => dims.floorDivide(a, 2),
  equal: (a, b) => Number(dims.equal(a, b)),
  less: (a, b) => Number(dims.less(a, b)),
  choose: (a, b) => dims.choose(dims.oneIfLess(a, 3), a, b),
};

const run = (program, functions, start) =>
  program.reduce(
    (all, [name, a, b]) => all.concat(functions[name](all[a % all.length], all[b % all.length])),
    [...start, 2, -3, 0, 1],
  );

/** How many of the calls a trace made on the first one serves. It checks what the trace gives each. */
function servedBy(scope, program, calls) {
  const [first, second, element] = calls[0];
  const results = run(program, TRACED, [
    scope.size(first),
    scope.size(second),
    scope.symbol(element),
  ]);
  expect(scope.admits(new Sizes(calls[0]))).toBe(true);
  const served = calls.map((call) => new Sizes(call)).filter((sizes) => scope.admits(sizes));
  for (const sizes of served) {
    const expected = run(program, PLAIN, sizes.facts).map((value) => value + 0);
    expect(results.map((dim) => sizes.of(dim) + 0)).toEqual(expected);
  }
  return served.length;
}

const size = fc.integer({ min: 0, max: 6 });
const callsWith = (element) => fc.array(fc.tuple(size, size, element), { minLength: 20 });
const programsOf = (names) =>
  fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(), fc.nat()), { maxLength: 16, size: 'max' });

test.for([Scope, OpenScope])(
  'sizes are right for every call that passes the guards of a %o',
  (Kind) => {
    let others = 0;
    const calls = callsWith(fc.integer({ min: -3, max: 6 }));
    fc.assert(
      fc.property(programsOf(Object.keys(PLAIN)), calls, (program, all) => {
        others += servedBy(new Kind(), program, all) - 1;
      }),
      { seed: 3, numRuns: 1500 },
    );
    expect(others).toBeGreaterThan(1500);
  },
);

test('an open scope needs no guard for an extreme, a choice, or a size of 0 or 1', () => {
  const names = ['add', 'subtract', 'half', 'min', 'max', 'oneIfLess', 'choose'];
  fc.assert(
    fc.property(programsOf(names), callsWith(size), (program, calls) => {
      expect(servedBy(new OpenScope(), program, calls)).toBe(calls.length);
    }),
    { seed: 4, numRuns: 300 },
  );
});

test.for([
  ['floor', 0.7, Math.floor],
  ['ceil', 1.1, Math.ceil],
  ['abs', -2.3, (x) => Math.trunc(-x)],
])('a size that goes through floats and %s is rounded as float32 is', ([name, scale, plain]) => {
  const scope = new OpenScope();
  const scaled = elementwise('multiply', fromSize('float32', scope.size(1)), scale);
  const [result] = elementsOf(convert(elementwise(name, scaled), 'int32'));
  for (let length = 0; length < 2000; length++) {
    const sizes = new Sizes([length]);
    expect(scope.admits(sizes)).toBe(true);
    expect(sizes.of(result)).toBe(plain(Math.fround(length * Math.fround(scale))) + 0);
  }
  expect(scope.admits(new Sizes([2 ** 40]))).toBe(false);
});

test('a call in which a float has no integer fails the guards', () => {
  const scope = new OpenScope();
  convert(elementwise('divide', 12, fromSize('float32', scope.size(5))), 'int64');
  expect([4, 0].map((length) => scope.admits(new Sizes([length])))).toEqual([true, false]);
});
