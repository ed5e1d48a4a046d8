import { hostTensor } from '@tensorport/core';
import { checkCharacterCount, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { broadcast, broadcastShapes, describe, sizeOf } from '@tensorport/graph/ir';
import type { RE2JS } from 're2js';
import { operator } from '../operator.js';
import { casesIn } from './cases.js';
import { patterns } from './pattern.js';
import { type Cut, inColumns, piecesOf } from './pieces.js';
import { mapped, onlyStrings, onStrings } from './rows.js';

export const StringConcat = onlyStrings(
  [true],
  operator(2, ({ inputs: [x, y] }) => {
    const shape = broadcastShapes([x.shape, y.shape]);
    return onStrings(
      [broadcast(x, shape), broadcast(y, shape)],
      () =>
        function* (left, right) {
          const data = yield* mapped(left.data, (text, at) => {
            const tail = right.data[at] as string;
            checkCharacterCount(text.length + tail.length);
            return text + tail;
          });
          return [{ shape: left.shape, data }];
        },
    );
  }),
);

export const StringSplit = onlyStrings(
  [true, false],
  operator(1, ({ inputs: [x], attributes }) => {
    const delimiter = attributes.string('delimiter', '');
    const given = attributes.int('maxsplit', -1);
    const most = given < 0 ? Infinity : given;
    const cut: Cut = (text) => (delimiter ? between(text, delimiter, most) : wordsOf(text, most));
    return onStrings(
      [x],
      (texts) =>
        function* ({ shape, data }) {
          const pieces = yield* piecesOf(data, cut, texts);
          return [yield* inColumns(shape, pieces), hostTensor('int64', shape, [...pieces.counts])];
        },
    );
  }),
);

function* between(text: string, delimiter: string, cuts: number): Generator<string> {
  if (text === '') return;
  let start = 0;
  for (let made = 0; made < cuts; made++) {
    const end = text.indexOf(delimiter, start);
    if (end < 0) break;
    yield text.slice(start, end);
    start = end + delimiter.length;
  }
  yield text.slice(start);
}

/** As in onnxruntime, only spaces part words. */
function* wordsOf(text: string, cuts: number): Generator<string> {
  let [made, end] = [0, text.length];
  while (text[end - 1] === ' ') end--;
  for (const { 0: word, index } of text.matchAll(/[^ ]+/g)) {
    if (made++ === cuts) return yield text.slice(index, end);
    yield word;
  }
}

export const RegexFullMatch = onlyStrings(
  [false],
  operator(1, ({ inputs: [x], attributes }) => {
    const compile = patterns([attributes.string('pattern')]);
    return onStrings([x], async () => {
      const [pattern] = (await compile()) as [RE2JS];
      return function* ({ shape, data }) {
        const marks = yield* mapped(data, (text) => Number(pattern.testExact(text)));
        return [{ dtype: 'bool', shape, data: new Uint8Array(marks) }];
      };
    });
  }),
);

export const StringNormalizer = onlyStrings(
  [true],
  operator(1, ({ inputs: [x], attributes }) => {
    if (x.shape.length !== 1 && (x.shape.length !== 2 || !dims.equal(sizeOf(x, 0), 1))) {
      throw invalid(`the input must be [C] or [1, C], but is ${describe(x)}`);
    }
    const cases = casesIn(attributes.string('locale', ''));
    const change = cases[attributes.choice('case_change_action', ['NONE', 'LOWER', 'UPPER'])];
    const fold = cases[attributes.flag('is_case_sensitive') ? 'NONE' : 'LOWER'];
    const listed = attributes.get('stopwords', 'strings') ?? [];
    let stopwords: Set<string> | undefined;
    return onStrings(
      [x],
      () =>
        function* ({ shape, data }) {
          stopwords ??= new Set(yield* mapped(listed, fold));
          const isStopword = (text: string): boolean =>
            listed.length > 0 && stopwords?.has(fold(text)) === true;
          const changed = yield* mapped(data, (text) =>
            isStopword(text) ? undefined : change(text),
          );
          const kept = changed.filter((text) => text !== undefined);
          return [{ shape: shape.with(-1, kept.length || 1), data: kept.length > 0 ? kept : [''] }];
        },
    );
  }),
);
