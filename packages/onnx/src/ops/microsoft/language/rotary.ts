import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  asRows,
  convert,
  divide,
  equal,
  iota,
  less,
  multiply,
  narrow,
  reshape,
  scalar,
  select,
  sizeOf,
  type Value,
  wrapped,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { checkRank, checkShape } from '../../expectations.js';
import { mergeHeads, splitHeads, withHeads } from '../../heads.js';
import { type Call, operator } from '../../operator.js';
import { type Angles, anglesAt, countedFrom, rotate, widthOf } from '../../rotation.js';
import { isOn } from './switches.js';

export const RotaryEmbedding = operator(4, (call) => {
  const [, given, cosines, sines] = call.inputs;
  // It is for growing the tables, which onnxruntime never does.
  call.attributes.ignore('scale');
  return turning(call, (x, width) => {
    const length = sizeOf(x, 2);
    if (given.shape.length > 1) checkShape('position_ids', given, [sizeOf(given, 0), length]);
    const places = given.shape.length > 1 ? given : countedFrom(given, length);
    return anglesAt(places, [inRowsOf(cosines, width, x), inRowsOf(sines, width, x)], call.label);
  });
});

/** Each token has a time, a row and a column, and each angle goes by one of the three. */
export const MRotaryEmbedding = operator(4, (call) => {
  const {
    inputs: [, places, cosines, sines],
    attributes,
  } = call;
  return turning(call, (x, width) => {
    checkShape('position_ids', places, [3, sizeOf(x, 0), sizeOf(x, 2)]);
    const streams = streamsOf(width / 2, attributes);
    const chosen = (all: Value): Value => {
      const from = (at: number): Value => reshape(narrow(all, 0, at, 1), all.shape.slice(1));
      const own = select(equal(streams, 0), from(0), select(equal(streams, 1), from(1), from(2)));
      return multiply(convert(own, 'float32'), attributes.float('scale', 1));
    };
    const [first, second] = anglesAt(places, [cosines, sines], call.label);
    return [chosen(first), chosen(second)];
  });
});

function turning(
  { inputs: [input, , cosines], attributes }: Call<4>,
  anglesFor: (x: Value, width: number) => Angles,
): Value {
  // It only lifts a check that a batch is no longer than the tables.
  attributes.ignore('is_packed_batching');
  const [part, stated] = [
    attributes.int('rotary_embedding_dim', 0),
    attributes.int('num_heads', 0),
  ];
  const width = part || widthOf(cosines);
  const isFlat = input.shape.length === 3;
  if (isFlat && part && !stated) throw badFile('rotary_embedding_dim needs num_heads');
  const x = isFlat
    ? splitHeads(input, stated || dims.exact(sizeOf(input, 2)) / width)
    : withHeads(input);
  const turned = rotate(x, anglesFor(x, width), width, isOn(attributes, 'interleaved'));
  return isFlat ? mergeHeads(turned) : turned;
}

/** onnxruntime reads a table for whole heads as one list, with as many angles to a position as it turns. */
function inRowsOf(table: Value, width: number, x: Value): Value {
  checkRank('a table of angles', table, 2);
  const isWider = width > 0 && width % 2 === 0 && width < widthOf(table);
  if (!isWider || !dims.equal(widthOf(table), sizeOf(x, 3))) return table;
  const shape = table.shape.with(1, width / 2);
  return reshape(narrow(asRows(table), 0, 0, dims.product(shape)), shape);
}

/** For each of `count` angles, which of the three positions it goes by. */
function streamsOf(count: number, attributes: Attributes): Value {
  const sections = attributes.ints('mrope_section');
  if (sections.length !== 3 || sections.some((size) => size < 0) || dims.sum(sections) !== count) {
    throw invalid(
      `mrope_section must be three parts of ${count} angles, not ${dims.format(sections)}`,
    );
  }
  const [times, rows, columns] = sections as [number, number, number];
  const angles = iota('int32', [count], 0);
  const stream = (at: number): Value => scalar('int32', at);
  const layout = attributes.int('mrope_layout', 0);
  if (layout === 0)
    return select(less(angles, times), 0, select(less(angles, times + rows), stream(1), 2));
  if (layout !== 1) throw badFile(`the attribute "mrope_layout" must be 0 or 1, but is ${layout}`);
  const turns = wrapped(angles, stream(3));
  const counts = select(equal(turns, 1), scalar('int32', rows), columns);
  return select(less(divide(angles, 3), counts), turns, 0);
}
