// The operators that take strings as they take any other elements.

import { badFile } from '@tensorport/graph';
import { type Node, STRING_TYPE } from '../../read/graph.js';
import type { TextUse } from '../operator.js';

/** The inputs whose elements reach the outputs, or are only looked at. */
type Places = readonly number[] | 'all';

const MOVERS = tableOf([
  [
    [0],
    `ArrayFeatureExtractor CenterCropPad Compress ConcatFromSequence DynamicSlice Expand ExpandDims
    Flatten Gather GatherElements GatherND Identity Optional OptionalGetElement Reshape ReverseSequence
    SequenceAt SequenceErase Slice Split SplitToSequence Squeeze Tile Transpose Trilu UnfoldTensor
    Unsqueeze`,
  ],
  ['all', 'Concat SequenceConstruct'],
  [[0, 1], 'SequenceInsert'],
  [[0, 2], 'Pad Scatter ScatterElements ScatterND'],
  [[1, 2], 'Where'],
  [[2], 'OneHot'],
]);

const READERS = tableOf([
  [[0], 'OptionalHasElement RandomNormalLike RandomUniformLike SequenceLength Shape Size'],
  ['all', 'Equal'],
]);

function tableOf(rows: readonly [Places, string][]): Map<string, Places> {
  return new Map(
    rows.flatMap(([at, names]) => names.split(/\s+/).map((name) => [name, at] as const)),
  );
}

/** For an operator that says nothing of strings itself, and has one among its inputs. */
export function moverOf({ operator, attributes }: Node): TextUse {
  const reduction = attributes.get('reduction');
  const isReducing = reduction?.kind === 'strings' && reduction.value[0] !== 'none';
  const places = isReducing ? [] : (MOVERS.get(operator) ?? READERS.get(operator) ?? []);
  return {
    gives(node) {
      checkStringsAt(node, places);
      return node.outputs.map(() => MOVERS.has(operator));
    },
  };
}

/** Throws unless the node's inputs at just these places are strings. */
export function checkStringsAt({ inputs, textInputs = [] }: Node, places: Places): void {
  for (const [at, name] of inputs.entries()) {
    const isWanted = places === 'all' || places.includes(at);
    if (name === '' || isWanted === textInputs[at]) continue;
    throw badFile(`its input ${at} ${isWanted ? 'must' : 'cannot'} be strings`);
  }
}

/** Whether an attribute lists any strings. */
export function hasStrings({ attributes }: Node, name: string): boolean {
  const attribute = attributes.get(name);
  return (
    attribute?.kind === 'tensor' &&
    Boolean(attribute.value.isText) &&
    attribute.value.bytes.length > 0
  );
}

/** Whether an attribute has the code of the string type. */
export function namesStrings({ attributes }: Node, name: string): boolean {
  const attribute = attributes.get(name);
  return attribute?.kind === 'integers' && attribute.value[0] === STRING_TYPE;
}
