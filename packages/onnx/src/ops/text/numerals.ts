// Numbers as strings, and strings as numbers, in the forms of C's library.

import { type DType, type HostTensor, hostTensor } from '@tensorport/core';
import { DTYPES, type Steps } from '@tensorport/core/backend';
import { invalid, quote, unsupported } from '@tensorport/graph';
import { convert, isFloat, type Value } from '@tensorport/graph/ir';
import { onHost } from '../host.js';
import type { Outcome } from '../operator.js';
import { mapped } from './rows.js';

const DIGITS = 8;
const REAL = /^\s*([+-]?)(?:(nan)|(inf)|((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?))/i;
const INTEGER = /^\s*([+-]?)0*(\d{1,20})(?!\d)/;

/** Each element of `x` as a string. */
export function printed(x: Value, printFloat: (x: number) => string = general): Outcome {
  const { kind, bits } = DTYPES[x.dtype];
  if (kind === 'complex') throw unsupported(`a cast from ${x.dtype} to strings`);
  const wide = bits < 32 ? convert(x, isFloat(x.dtype) ? 'float32' : 'int32') : x;
  const print = (isFloat(x.dtype) ? printFloat : String) as (x: number | bigint) => string;
  return onHost([wide], function* ([numbers], texts) {
    const { shape, data } = numbers as HostTensor;
    return [
      yield* texts.encode({ shape, data: yield* mapped<number | bigint, string>(data, print) }),
    ];
  });
}

/** The number that each string of `x` starts with. */
export function parsed(x: Value, dtype: DType): Outcome {
  if (DTYPES[dtype].kind === 'complex') throw unsupported(`a cast from strings to ${dtype}`);
  return onHost([x], function* ([codes], texts): Steps<HostTensor[]> {
    const strings = yield* texts.decode(codes as HostTensor);
    const numbers = yield* mapped(strings, (text) => numberIn(text, dtype));
    return [hostTensor(dtype, (codes as HostTensor).shape, numbers as number[])];
  });
}

function numberIn(text: string, dtype: DType): number | bigint {
  const { kind, bits } = DTYPES[dtype];
  const match = (kind === 'float' ? REAL : INTEGER).exec(text);
  if (!match) throw invalid(`the string ${quote(text)} is no ${dtype}`);
  const [, sign, first = '', infinity, digits] = match;
  if (kind === 'float') return (sign === '-' ? -1 : 1) * (infinity ? Infinity : Number(digits));
  const integer = BigInt(first) * (sign === '-' ? -1n : 1n);
  if (kind === 'bool') return integer;
  return kind === 'signed' ? BigInt.asIntN(bits, integer) : BigInt.asUintN(bits, integer);
}

/** As `%.8g` prints it. */
function general(x: number): string {
  if (!Number.isFinite(x)) return Number.isNaN(x) ? 'NaN' : `${x < 0 ? '-' : ''}INF`;
  if (x === 0) return Object.is(x, -0) ? '-0' : '0';
  // JavaScript rounds a tie away from zero, and C to the even digit.
  const [whole = '', power] = x.toExponential(100).split('e');
  const tie = /^(-?\d\.\d{6}[02468])50*$/.exec(whole)?.[1];
  const rounded = Number(tie ? `${tie}e${power}` : x.toExponential(DIGITS - 1));
  const [digits, exponent] = rounded.toExponential().split('e') as [string, string];
  if (Number(exponent) >= -4 && Number(exponent) < DIGITS) return String(rounded);
  return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, '0')}`;
}
