// The forms of what callers pass.

import { TensorportError } from '@tensorport/core';
import { checkOptionNames, invalidArgument } from '@tensorport/core/backend';
import { CLIENT, integerIn, parse } from '@tensorport/llm/tools';
import * as v from 'valibot';
import type { LoadTaskOptions } from '../api.js';

type Forms<T> = { readonly [Name in keyof T]-?: v.GenericSchema };

export const TEXT: v.GenericSchema<string> = v.string('a string');

export const LOADING: Forms<LoadTaskOptions> = {
  client: CLIENT,
  maxLength: integerIn(1),
  revision: TEXT,
  file: TEXT,
  signal: v.any(),
};

/** A copy of the options of the function `owner`. */
export function checkOptions<T extends object>(
  options: T | undefined,
  forms: Forms<T>,
  owner: string,
): T {
  if (options === undefined) return {} as T;
  checkOptionNames(options, Object.keys(forms), owner);
  return parse(v.partial(v.object(forms as v.ObjectEntries)), options) as T;
}

/** A copy of a list, whose members are still to be checked. */
export function checkList(list: unknown, subject: string, most: number): unknown[] {
  if (!Array.isArray(list)) {
    const { detail } = invalidArgument(subject, 'an array', list);
    throw new TensorportError('INVALID_ARGUMENT', detail, {
      fix: 'Put even one text in an array, as in [text].',
    });
  }
  if (list.length <= most) return list.slice();
  const detail = `${subject} has ${list.length} members, but the limit is ${most}.`;
  throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Pass them in several calls.' });
}
