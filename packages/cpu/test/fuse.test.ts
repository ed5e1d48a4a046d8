import { blocking, type StepFunction } from '@tensorport/core/backend';
import { expect, test } from 'vitest';
import { fuse } from '../src/fuse.js';
import { Writer } from './writer.js';

const kindsOf = (fn: StepFunction): string[] => blocking(fuse(fn)).steps.map(({ kind }) => kind);

test('a chain holds its scalars, and leaves a bias as a view', () => {
  const writer = new Writer();
  const [x, bias] = [writer.parameter('float32', [5, 3]), writer.parameter('float32', [3])];
  const zero = writer.step({ kind: 'literal', elements: [0] }, [], { dtype: 'float32', shape: [] });
  const sum = writer.apply('add', x, writer.repeat(bias, 5));
  const positive = writer.apply('maximum', sum, writer.repeat(zero, 5, 3));
  const y = writer.step({ kind: 'convert' }, [positive], { dtype: 'int8' });
  expect(kindsOf(writer.tree(y))).toEqual(['broadcast', 'chain']);
});

test('a value that something else reads ends a chain', () => {
  const writer = new Writer();
  const powers = writer.apply('exponential', writer.apply('abs', writer.parameter('float32', [4])));
  const shares = writer.apply('divide', powers, writer.repeat(writer.sum(powers), 4));
  expect(kindsOf(writer.tree(shares))).toEqual(['chain', 'reduce', 'broadcast', 'elementwise']);
});

test('a long chain is cut into some that the addon takes', () => {
  const writer = new Writer();
  const terms = Array.from({ length: 20_000 }, () => writer.parameter('float32', [4]));
  const sum = terms.reduce((total, term) => writer.apply('add', total, term));
  const { steps } = blocking(fuse(writer.tree(sum)));
  expect(steps.length).toBeLessThan(terms.length / 10);
  expect(steps.filter(({ operands }) => operands.length > 16)).toEqual([]);
});
