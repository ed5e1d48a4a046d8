// Checks the fields of requests. Each schema's message says what a value must be.

import { quote } from '@tensorport/core/backend';
import * as v from 'valibot';
import { Refusal } from '../http/refusal.js';

export const FLAG = v.boolean('true or false');
/** JSON can spell half of a surrogate pair, which a tokenizer would read as another character. */
export const TEXT = v.pipe(v.string('a string'), v.check(isWhole, 'valid Unicode'));
export const RECORD = v.custom<Record<string, unknown>>(isRecord, 'an object');
/** A field that cannot change the answer. */
export const REMARK = v.optional(v.unknown());

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isWhole(text: string): boolean {
  return !/\p{Surrogate}/u.test(text);
}

export function numberIn(least: number, most: number): v.GenericSchema<number> {
  const test = (given: unknown): boolean =>
    typeof given === 'number' && given >= least && given <= most;
  return v.custom(test, `a number from ${least} to ${most}`);
}

export function integerIn(least: number, most = Infinity): v.GenericSchema<number> {
  const test = (given: unknown): boolean =>
    Number.isSafeInteger(given) && Number(given) >= least && Number(given) <= most;
  return v.custom(test, `an integer from ${least} ${most === Infinity ? 'up' : `to ${most}`}`);
}

export function oneOf<const T extends string>(...choices: T[]): v.GenericSchema<T> {
  return v.picklist(choices, choices.map(quote).join(' or '));
}

function isTokens(given: unknown): given is number[] {
  return Array.isArray(given) && given.length > 0 && given.every((token) => token >>> 0 === token);
}

function isText(given: unknown): given is string | number[] {
  return typeof given === 'string' ? isWhole(given) : isTokens(given);
}

/** One text or a list of them, where a text is a string or its tokens. */
export const TEXTS = v.pipe(
  v.unknown(),
  v.transform((given) => (Array.isArray(given) && typeof given[0] !== 'number' ? given : [given])),
  v.custom<(string | number[])[]>(
    (texts) => Array.isArray(texts) && texts.length > 0 && texts.every(isText),
    'a string of valid Unicode, an array of tokens, or an array of one or more of either',
  ),
  v.transform((texts) => texts as (string | number[])[]),
);

/** A field that is null counts as absent. One that the schema lacks is refused, since it may be meant to matter. */
export function readFields<T>(schema: v.GenericSchema<unknown, T>, body: unknown): T {
  if (!isRecord(body)) throw new Refusal(400, 'The body must be a JSON object.');
  for (const key in body) if (body[key] === null) delete body[key];
  const parsed = v.safeParse(schema, body, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const param = (v.getDotPath(issue) ?? 'body').slice(0, 200);
  if (issue.expected === 'never') throw unsupported(param);
  if (issue.input === undefined) throw invalid(param, 'given');
  throw invalid(param, issue.expected === 'Object' ? 'an object' : issue.message);
}

export function invalid(param: string, expected: string): Refusal {
  return new Refusal(400, `${quote(param)} must be ${expected}.`, { param });
}

export function unsupported(param: string, when = ''): Refusal {
  const message = `${quote(param)} is not supported${when && ` ${when}`}.`;
  return new Refusal(400, message, { param, code: 'unsupported_parameter' });
}

/** Call it before the items are checked, so that a long list costs nothing. */
export function checkCount(body: unknown, param: string, most: number): void {
  const items = isRecord(body) && body[param];
  if (!Array.isArray(items) || items.length <= most || typeof items[0] === 'number') return;
  throw invalid(param, `at most ${most} items, but has ${items.length}`);
}

/** Refuses the first text that is too long, where cutting it is not wanted. */
export function checkUncut(truncated: readonly boolean[], maxLength: number, param: string): void {
  const index = truncated.indexOf(true);
  if (index < 0) return;
  const message = `"${param}.${index}" has more than ${maxLength} tokens, the model's limit.`;
  throw new Refusal(400, message, { param, code: 'context_length_exceeded' });
}
