import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';

type Values = Readonly<Record<string, unknown>>;

/** Of any count or size among the settings. */
export const MAX_COUNT: number = 2 ** 31 - 1;
const MAX_FLOAT32 = 3.4e38;

/** A kind of value that a setting may have. */
export interface Kind<T> {
  readonly description: string;
  holds(value: unknown): value is T;
}

function kind<T>(description: string, holds: (value: unknown) => boolean): Kind<T> {
  return { description, holds } as Kind<T>;
}

export const INDEX: Kind<number> = kind(
  `a whole number up to ${MAX_COUNT}`,
  (value) => Number.isInteger(value) && (value as number) >= 0 && (value as number) <= MAX_COUNT,
);
export const COUNT: Kind<number> = kind(
  `a whole number from 1 to ${MAX_COUNT}`,
  (value) => INDEX.holds(value) && value > 0,
);
export const POSITIVE: Kind<number> = kind(
  'a positive number that a float32 holds',
  (value) => typeof value === 'number' && Math.fround(value) > 0 && value < MAX_FLOAT32,
);
export const NOT_NEGATIVE: Kind<number> = kind(
  'a number from 0 on',
  (value) => value === 0 || POSITIVE.holds(value),
);
export const FLAG: Kind<boolean> = kind('true or false', (value) => typeof value === 'boolean');
export const TEXT: Kind<string> = kind('a string', (value) => typeof value === 'string');
export const OBJECT: Kind<Values> = kind(
  'an object',
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
);

export function listOf<T>(entry: Kind<T>, length?: number): Kind<readonly T[]> {
  return kind(
    `a list${length === undefined ? '' : ` of ${length}`}, each ${entry.description}`,
    (value) =>
      Array.isArray(value) && value.length === (length ?? value.length) && value.every(entry.holds),
  );
}

/** A model's settings. Each is checked as it is read, and null counts as none. */
export class Settings {
  readonly #path: string;
  readonly #values: Values;
  readonly #spell: (key: string) => string;

  /** `spell` gives what the file at `path` calls a key. */
  constructor(path: string, values: Values, spell = (key: string): string => key) {
    this.#path = path;
    this.#values = values;
    this.#spell = spell;
  }

  has(key: string): boolean {
    return Object.hasOwn(this.#values, key) && (this.#values[key] ?? null) !== null;
  }

  find<T>(key: string, expected: Kind<T>): T | undefined {
    return this.has(key) ? this.get(key, expected) : undefined;
  }

  get<T>(key: string, expected: Kind<T>): T {
    const value = this.#values[key];
    if (this.has(key) && expected.holds(value)) return value;
    throw this.damaged(key, `must be ${expected.description}`);
  }

  /** The settings in the object under `key`. */
  within(key: string): Settings | undefined {
    const values = this.find(key, OBJECT);
    return values && new Settings(this.#path, values, (own) => this.#spell(`${key}.${own}`));
  }

  /** The entry of `choices` that the text under `key` names. */
  choose<T>(key: string, choices: Readonly<Record<string, T>>): T {
    const name = this.get(key, TEXT);
    if (Object.hasOwn(choices, name)) return choices[name] as T;
    throw this.unsupported(key, `These are: ${Object.keys(choices).join(', ')}.`);
  }

  damaged(key: string, requirement: string): TensorportError {
    const problem = `${quote(this.#spell(key))} ${requirement}, but is ${this.#shown(key)}`;
    return new TensorportError('BAD_FILE', `${this.#path} is damaged: ${problem}.`);
  }

  unsupported(key: string, fix?: string): TensorportError {
    const problem = `${quote(this.#spell(key))} is ${this.#shown(key)}, which is not supported`;
    return new TensorportError('UNSUPPORTED', `${this.#path}: ${problem}.`, { fix });
  }

  /** Gives a count, which must not pass `limit`. */
  countUpTo(key: string, limit: number): number {
    const count = this.get(key, COUNT);
    if (count <= limit) return count;
    const problem = `${quote(this.#spell(key))} is ${count}, but the limit is ${limit}`;
    throw new TensorportError('LIMIT_EXCEEDED', `${this.#path}: ${problem}.`);
  }

  #shown(key: string): string {
    if (!this.has(key)) return 'missing';
    const value = this.#values[key];
    if (Array.isArray(value)) return `a list of ${value.length}`;
    if (typeof value === 'object') return 'an object';
    return typeof value === 'string' ? quote(value) : String(value);
  }
}
