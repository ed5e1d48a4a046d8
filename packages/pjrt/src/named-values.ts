import { invalidArgument } from '@tensorport/core/backend';

/** Options as the addon takes them: a bigint is an integer, and a number is a float. */
export type NativeOptions = Readonly<Record<string, string | number | bigint | boolean | bigint[]>>;

/** Checks and copies the option `createOptions`, leaving out what is undefined. */
export function toNativeOptions(options: unknown = {}): NativeOptions {
  if (Object.prototype.toString.call(options) !== '[object Object]') {
    throw invalidArgument('createOptions', 'a plain object', options);
  }
  const given = Object.entries(options as object).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    given.map(([name, value]) => [name, toNativeValue(`createOptions.${name}`, value)]),
  );
}

function toNativeValue(name: string, value: unknown): NativeOptions[string] {
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint' || Number.isInteger(value)) return toInteger(name, value);
  if (Array.isArray(value)) {
    return Array.from(value, (item, index) => toInteger(`${name}[${index}]`, item));
  }
  const float = typeof value === 'object' && value && 'float' in value ? value.float : value;
  if (typeof float === 'number' && Number.isFinite(Math.fround(float))) return float;
  const expected = 'a string, an integer, a list of integers, a finite float32 or a boolean';
  throw invalidArgument(name, expected, value);
}

function toInteger(name: string, value: unknown): bigint {
  if (typeof value === 'number' && Number.isSafeInteger(value)) return BigInt(value);
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) return value;
  throw invalidArgument(name, 'a safe integer or a bigint of 64 bits', value);
}
