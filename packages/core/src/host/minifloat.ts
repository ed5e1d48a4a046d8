import type { DType } from '../dtypes.js';

/** A floating-point format for which JavaScript has no typed array. */
export interface Minifloat {
  /** The bits of the nearest value, or undefined for a NaN in a format that has none. */
  encode(value: number): number | undefined;
  decode(bits: number): number;
}

/**
 * Where a format keeps what is not a number. `ieee`: the top exponent. `top`: one NaN for each sign,
 * above the largest number. `negative-zero`: one NaN, in that place. `none`: nowhere; it saturates.
 */
type Specials = 'ieee' | 'top' | 'negative-zero' | 'none';

const scratch = new DataView(new ArrayBuffer(8));

function exponentOf(magnitude: number): number {
  scratch.setFloat64(0, magnitude);
  return (scratch.getUint16(0) >> 4) - 1023;
}

function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 === 1 ? rounded - 1 : rounded;
}

function signedFormat(exponentBits: number, mantissaBits: number, specials: Specials): Minifloat {
  const unit = 2 ** mantissaBits;
  const sign = unit << exponentBits;
  const bias = 2 ** (exponentBits - 1) - (specials === 'negative-zero' ? 0 : 1);
  const { largest, nan } = {
    ieee: { largest: sign - unit - 1, nan: sign - unit / 2 },
    top: { largest: sign - 2, nan: sign - 1 },
    'negative-zero': { largest: sign - 1, nan: sign },
    none: { largest: sign - 1, nan: undefined },
  }[specials];
  const overflow = specials === 'none' ? largest : largest + 1;

  return {
    encode(value) {
      if (Number.isNaN(value)) return nan;
      const magnitude = Math.abs(value);
      const exponent = Math.max(exponentOf(magnitude), 1 - bias);
      // A mantissa that rounds up to the next power of two carries into the exponent by itself.
      const mantissa = roundHalfToEven(magnitude * 2 ** (mantissaBits - exponent));
      const code = Math.min((exponent + bias - 1) * unit + mantissa, overflow);
      const bits = magnitude === Number.POSITIVE_INFINITY ? overflow : code;
      if (bits === 0 && specials === 'negative-zero') return 0;
      return value < 0 || Object.is(value, -0) ? bits | sign : bits;
    },
    decode(bits) {
      const code = bits & (sign - 1);
      const direction = bits & sign ? -1 : 1;
      if (specials === 'ieee' && code === overflow) return direction * Number.POSITIVE_INFINITY;
      if (bits === nan || code > largest) return Number.NaN;
      const exponent = code >> mantissaBits;
      const mantissa = (code % unit) + (exponent > 0 ? unit : 0);
      return direction * mantissa * 2 ** (Math.max(exponent, 1) - bias - mantissaBits);
    },
  };
}

/** Powers of two alone: no sign, no zero and no mantissa. */
const exponentOnly: Minifloat = {
  encode(value) {
    if (!(value > 0)) return 255;
    const exponent = exponentOf(value);
    const nearest = value >= 1.5 * 2 ** exponent ? exponent + 1 : exponent;
    return Math.min(Math.max(nearest + 127, 0), 255);
  },
  decode: (bits) => (bits === 255 ? Number.NaN : 2 ** (bits - 127)),
};

export const MINIFLOATS: Readonly<Partial<Record<DType, Minifloat>>> = {
  float16: signedFormat(5, 10, 'ieee'),
  bfloat16: signedFormat(8, 7, 'ieee'),
  float8e5m2: signedFormat(5, 2, 'ieee'),
  float8e4m3fn: signedFormat(4, 3, 'top'),
  float8e4m3fnuz: signedFormat(4, 3, 'negative-zero'),
  float8e5m2fnuz: signedFormat(5, 2, 'negative-zero'),
  float4e2m1: signedFormat(2, 1, 'none'),
  float8e8m0: exponentOnly,
};
