// The operators of `com.microsoft` with which scikit-learn's text pipelines begin.

import type { HostTensor } from '@tensorport/core';
import { bytesOf, DTYPES, elementCount, importModule, type Steps } from '@tensorport/core/backend';
import { badFile, type Texts } from '@tensorport/graph';
import type { RE2JS } from 're2js';
import { onHost } from '../host.js';
import { type Operator, operator } from '../operator.js';
import { patterns } from './pattern.js';
import { type Cut, inColumns, piecesOf } from './pieces.js';
import { mapped, onlyStrings, onStrings } from './rows.js';

const [START, END] = ['\x02', '\x03'];

export const Tokenizer = onlyStrings(
  [true],
  operator(1, ({ inputs: [x], attributes }) => {
    const [marks, fill] = [attributes.flag('mark'), attributes.string('pad_value')];
    const least = attributes.int('mincharnum');
    const separators = attributes.get('separators', 'strings');
    const token = attributes.string('tokenexp', '');
    if (separators ? separators.length === 0 : !token)
      throw badFile('it needs separators or a tokenexp');
    const isByCharacter = separators ? separators.length === 1 && !separators[0] : token === '.';
    if (least < 1 || (isByCharacter && least > 1)) throw badFile(`mincharnum cannot be ${least}`);
    const compile = patterns(separators ?? [token], { longest: true });
    const cutter = async (): Promise<Cut> => {
      if (isByCharacter) return (text) => text;
      const compiled = await compile();
      return (text) =>
        separators ? partsOf(text, compiled, least) : matchesIn(text, compiled[0] as RE2JS, least);
    };
    return onStrings([x], async (texts) => {
      const cut = await cutter();
      return function* ({ shape, data }) {
        const pieces = yield* piecesOf(data, cut, texts);
        const isMarked = marks && pieces.codes.length > 0;
        const ends = isMarked ? { before: [texts.codeOf(START)], after: [texts.codeOf(END)] } : {};
        return [yield* inColumns(shape, pieces, { ...ends, fill: texts.codeOf(fill) })];
      };
    });
  }),
);

function hasCharacters(text: string, count: number): boolean {
  return text.length >= 2 * count || [...text].length >= count;
}

function afterCharacter(text: string, at: number): number {
  return at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
}

function* matchesIn(text: string, pattern: RE2JS, least: number): ReturnType<Cut> {
  const matcher = pattern.matcher(text);
  for (let from = 0; from <= text.length && matcher.find(from); ) {
    const token = text.slice(matcher.start(), matcher.end());
    const isKept = hasCharacters(token, least);
    yield isKept ? token : undefined;
    from = isKept ? matcher.end() : afterCharacter(text, matcher.start());
  }
}

/** Each separator cuts what those before it have left. */
function* partsOf(
  text: string,
  separators: readonly RE2JS[],
  least: number,
  depth = 0,
): ReturnType<Cut> {
  const matcher = separators[depth]?.matcher(text);
  if (!matcher) return yield text;
  for (let from = 0; from <= text.length; ) {
    const isFound = matcher.find(from);
    const part = text.slice(from, isFound ? matcher.start() : undefined);
    if (hasCharacters(part, least)) yield* partsOf(part, separators, least, depth + 1);
    else yield undefined;
    if (!isFound) return;
    from = Math.max(matcher.end(), afterCharacter(text, matcher.start()));
  }
}

export const MurmurHash3: Operator = {
  ...operator(1, ({ inputs: [x], attributes, textInputs: [isText] }) => {
    const [seed, isUnsigned] = [attributes.int('seed', 0) >>> 0, attributes.flag('positive', true)];
    if (DTYPES[x.dtype].bits < 32) throw badFile(`it cannot take ${x.dtype}`);
    return onHost([x], async ([given], texts) => {
      const keys = given as HostTensor;
      const { murmur } = await importModule('murmurhash', () => import('./murmur.js'));
      const bytesAt = keyReader(keys, isText ? texts : undefined);
      return (function* (): Steps<HostTensor[]> {
        const { shape } = keys;
        const hashes = yield* mapped({ length: elementCount(shape) }, (_, at) =>
          murmur.v3(bytesAt(at), seed),
        );
        return [
          isUnsigned
            ? { dtype: 'uint32', shape, data: new Uint32Array(hashes) }
            : { dtype: 'int32', shape, data: new Int32Array(hashes) },
        ];
      })();
    });
  }),
  text: { gives: () => [false] },
};

function keyReader(
  { dtype, data }: HostTensor,
  texts: Texts | undefined,
): (at: number) => Uint8Array {
  if (texts) return (at) => Buffer.from(texts.textOf(data[at] as number));
  const [bytes, width] = [bytesOf(data), DTYPES[dtype].bits / 8];
  return (at) => bytes.subarray(at * width, (at + 1) * width);
}
