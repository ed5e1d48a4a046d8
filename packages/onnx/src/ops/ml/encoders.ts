// Operators that look their input up in a list of the file.

import type { DType } from '@tensorport/core';
import { badFile, quote } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  check,
  concat,
  constant,
  convert,
  equal,
  gather,
  iota,
  isFloat,
  listed,
  literal,
  marksOf,
  reshape,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import type { Node } from '../../read/graph.js';
import type { Attributes } from '../attributes.js';
import { positionsIn } from '../look-up.js';
import { type Operator, operator } from '../operator.js';
import { checkStringsAt, hasStrings } from '../text/movers.js';
import { integersIn } from './lists.js';

const UNUSED = ['_Unused'];

export const LabelEncoder: Operator = {
  ...operator(1, ({ inputs: [x], attributes, opset, textInputs: [isText = false] }) => {
    if (opset < 2) {
      const classes = attributes.texts('classes_strings') ?? literal('int32', [0], []);
      return translated(x, isText, classes, iota('int64', classes.shape, 0), attributes);
    }
    const [keys, values] = [listIn(attributes, 'keys'), listIn(attributes, 'values')];
    const givesText =
      attributes.texts('values_strings') ?? attributes.get('values_tensor', 'tensor')?.isText;
    return mapped(x, keys, values, fallbackFor(givesText ? 'string' : values.dtype, attributes));
  }),
  text: {
    attributes: {
      classes_strings: [],
      keys_strings: [],
      values_strings: [],
      default_string: UNUSED,
    },
    gives(node) {
      if (node.opset < 2) return isOtherThanInput(node);
      const has = (list: string): boolean =>
        hasStrings(node, `${list}_strings`) || hasStrings(node, `${list}_tensor`);
      checkStringsAt(node, has('keys') ? [0] : []);
      return [has('values')];
    },
  },
};

export const CategoryMapper: Operator = {
  ...operator(1, ({ inputs: [x], attributes, textInputs: [isText = false] }) => {
    const [strings, integers] = [
      attributes.texts('cats_strings'),
      integersIn(attributes, 'cats_int64s'),
    ];
    if (!strings || !integers) throw badFile('it needs cats_strings and cats_int64s');
    return translated(x, isText, strings, integers, attributes);
  }),
  text: { attributes: { cats_strings: [], default_string: UNUSED }, gives: isOtherThanInput },
};

function isOtherThanInput({ textInputs }: Node): boolean[] {
  return [!textInputs?.[0]];
}

/** Strings as their integers, or integers as their strings. Of equal keys, the last counts. */
function translated(
  x: Value,
  isText: boolean,
  strings: Value,
  integers: Value,
  attributes: Attributes,
): Value {
  const [keys, values] = isText ? [strings, integers] : [integers, strings];
  const fallback = fallbackFor(isText ? 'int64' : 'string', attributes);
  return mapped(x, reversed(keys), reversed(values), fallback);
}

function mapped(x: Value, keys: Value, values: Value, fallback: Value): Value {
  if (x.dtype !== keys.dtype)
    throw badFile(`its keys are ${keys.dtype}, but its input is ${x.dtype}`);
  if (!dims.equalShapes(keys.shape, values.shape)) {
    throw badFile(`it has ${sizeOf(keys, 0)} keys, but ${sizeOf(values, 0)} values`);
  }
  return gather(concat([values, fallback], 0), positionsIn(keys, x), 0);
}

function reversed(list: Value): Value {
  return gather(list, subtract(dims.exact(sizeOf(list, 0)) - 1, iota('int64', list.shape, 0)), 0);
}

/** The one of its forms that a list has, as a vector. */
function listIn(attributes: Attributes, name: string): Value {
  const floats = attributes.get(`${name}_floats`, 'floats');
  const tensor = attributes.get(`${name}_tensor`, 'tensor');
  const [list] = [
    attributes.texts(`${name}_strings`),
    integersIn(attributes, `${name}_int64s`),
    floats?.length ? listed('float32', [floats.length], floats) : undefined,
    tensor && reshape(constant(tensor), [dims.product(tensor.shape)]),
  ].filter((form) => form !== undefined);
  if (!list) throw badFile(`it has no ${quote(name)}`);
  return list;
}

/** What a key that is not listed becomes, as a vector of one. */
function fallbackFor(dtype: DType | 'string', attributes: Attributes): Value {
  const tensor = attributes.get('default_tensor', 'tensor');
  const text = attributes.texts('default_string') as Value;
  const integer = attributes.get('default_int64', 'integers')?.[0] ?? -1;
  const float = attributes.float('default_float', -0);
  if (tensor) return reshape(constant(tensor), [1]);
  if (dtype === 'string') return text;
  return literal(dtype, [1], [isFloat(dtype) ? float : integer]);
}

export const OneHotEncoder: Operator = {
  ...operator(1, ({ inputs: [x], attributes }) => {
    const [strings, integers] = [
      attributes.texts('cats_strings'),
      integersIn(attributes, 'cats_int64s'),
    ];
    const keys = strings ?? integers;
    if (!keys || (strings && integers))
      throw badFile('it needs one of cats_strings and cats_int64s');
    const count = dims.exact(sizeOf(keys, 0));
    // Of equal categories, the last counts.
    const hot = subtract(count - 1, positionsIn(reversed(keys), convert(x, keys.dtype)));
    const isHot = equal(reshape(hot, [...x.shape, 1]), iota('int64', [count], 0));
    const encoded = convert(isHot, 'float32');
    if (attributes.flag('zeros', true)) return encoded;
    const problem = 'an element is none of the categories, and the model does not allow that';
    return check(encoded, marksOf(equal(hot, -1)), { low: 0, high: 0, problem });
  }),
  text: {
    attributes: { cats_strings: [] },
    gives(node) {
      checkStringsAt(node, hasStrings(node, 'cats_strings') ? [0] : []);
      return [false];
    },
  },
};
