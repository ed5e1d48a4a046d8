import { type HostTensor, hostTensor } from '@tensorport/core';
import { checkCharacterCount, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { broadcast, broadcastShapes, describe, sizeOf } from '@tensorport/graph/ir';
import type { RE2JS } from 're2js';
import { operator } from '../operator.js';
import { patterns } from './pattern.js';
import { inColumns, mapped, onlyStrings, onStrings, piecesOf } from './rows.js';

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
    return onStrings(
      [x],
      () =>
        function* ({ shape, data }) {
          const rows = yield* piecesOf(data, (text) =>
            delimiter ? between(text, delimiter, most) : wordsOf(text, most),
          );
          const counts: HostTensor = hostTensor(
            'int64',
            shape,
            rows.map(({ length }) => length),
          );
          return [yield* inColumns(shape, rows, ''), counts];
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

/** C changes the case of one character at a time, into one character, whatever stands around it. */
function casesIn(locale: string): Record<'NONE' | 'LOWER' | 'UPPER', (text: string) => string> {
  const isAsciiOnly = locale === 'C' || locale === 'POSIX';
  const language = /^(tr|az)(?![a-z])/.exec(locale)?.[0] ?? 'en';
  const each =
    (change: (text: string) => string) =>
    (text: string): string => {
      if (/^[ -~]*$/.test(text)) return change(text);
      return text.replace(isAsciiOnly ? /[a-z]/gi : /\p{Changes_When_Casemapped}/gu, (letter) => {
        const changed = change(letter);
        return changed.length === letter.length ? changed : letter;
      });
    };
  return {
    NONE: (text) => text,
    // Alone of all letters, this one has a longer lower case than C gives it.
    LOWER: each((text) => (text === 'İ' ? 'i' : text.toLocaleLowerCase(language))),
    UPPER: each((text) => text.toLocaleUpperCase(language)),
  };
}
