// A reader that goes back over its input takes hours on these, and so fails by the test's timeout.

import { expect, test } from 'vitest';
import { withEntryPoint } from '../src/compile/entry-point.js';
import { tensorsIn } from '../src/compile/generic-form.js';
import { signatureOf } from '../src/signature.js';

test.for([
  ['many parentheses', `sync func @${'('.repeat(1e6)}`],
  ['many arrows', `sync func @f(${') -> ('.repeat(1e6)}`],
  ['many names', `sync func @f(${'%'.repeat(1e6)}) -> ()`],
  ['too many axes', `sync func @f(%x: tensor<${'1x'.repeat(65)}f32>) -> ()`],
  ['a size that is no number', `sync func @f(%x: tensor<${'9'.repeat(400)}xf32>) -> ()`],
] as const)('a declaration with %s is UNSUPPORTED', ([, declaration]) => {
  expect(() => signatureOf({ name: 'f', declaration, convention: '0r_v' })).toThrow('UNSUPPORTED');
});

test("an attribute's text is never taken for a function's type", () => {
  const note = `[{note = "${'function_type = a -> b, c = '.repeat(1e4)}"}]`;
  const type = '(tensor<f32>) -> tensor<i1>';
  const line = `  "func.func"() <{arg_attrs = ${note}, function_type = ${type}, res_attrs = [{map = "a -> b"}], sym_name = "f"}> ({`;
  expect(withEntryPoint([line], 'f', [])[0]).toBe(
    'func.func public @"f"(%p0: tensor<f32>) -> tensor<i1> {',
  );
  expect(() => withEntryPoint([line.replace('sym_name', 'name')], 'f', [])).toThrow('NOT_FOUND');
});

test('a long type is read', () => {
  expect(tensorsIn(`tensor<${'1x'.repeat(1e7)}f32>`)).toHaveLength(1);
});
