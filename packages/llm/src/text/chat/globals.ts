// The names that transformers gives every chat template.

import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';

/** That of Jinja2's sandbox. */
const MAX_RANGE = 100_000;

const MONTHS =
  'January February March April May June July August September October November December'.split(
    ' ',
  );
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

function range(first: number, stop?: number, step = 1): number[] {
  const start = stop === undefined ? 0 : first;
  const length = Math.max(0, Math.ceil(((stop ?? first) - start) / step));
  if (length <= MAX_RANGE) return Array.from({ length }, (_, index) => start + index * step);
  const detail = `the chat template asks for a range of more than ${MAX_RANGE} numbers, the limit.`;
  throw new TensorportError('LIMIT_EXCEEDED', detail);
}

/** In local time and in English, whatever the locale. The library's own follows the locale. */
function strftime(format: string, date: Date): string {
  const [month, day] = [MONTHS[date.getMonth()] as string, DAYS[date.getDay()] as string];
  const fields: Readonly<Record<string, string | number>> = {
    Y: date.getFullYear(),
    y: date.getFullYear() % 100,
    m: date.getMonth() + 1,
    B: month,
    b: month.slice(0, 3),
    d: date.getDate(),
    A: day,
    a: day.slice(0, 3),
    H: date.getHours(),
    I: date.getHours() % 12 || 12,
    p: date.getHours() < 12 ? 'AM' : 'PM',
    M: date.getMinutes(),
    S: date.getSeconds(),
    '%': '%',
  };
  return format.replace(/%(-?)(.)/g, (whole, bare: string, letter: string) => {
    const field = fields[letter] ?? whole;
    return typeof field === 'number' ? String(field).padStart(bare ? 0 : 2, '0') : field;
  });
}

export const GLOBALS: Readonly<Record<string, unknown>> = {
  true: true,
  True: true,
  false: false,
  False: false,
  none: null,
  None: null,
  range,
  strftime_now: (format: string) => strftime(format, new Date()),
  raise_exception(message: unknown): never {
    const reason = quote(typeof message === 'string' ? message : '');
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `the chat template refuses the conversation: ${reason}.`,
    );
  },
};
