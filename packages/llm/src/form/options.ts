// Checks what a caller asks of a reply's form.

import { TensorportError } from '@tensorport/core';
import { invalidArgument, messageOf, quote } from '@tensorport/core/backend';
import * as v from 'valibot';
import type { FormOptions, JsonSchema, Tool } from '../api.js';
import { parse } from '../arguments.js';

/** The most characters of a grammar, or of a schema or the tools as JSON. */
const MAX_LENGTH = 1 << 20;

/** An instance of a class, such as zod's own schema, would pass as a schema that says nothing. */
function isSchema(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'boolean';
  return Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null;
}

const SCHEMA = v.custom<JsonSchema>(isSchema, 'a JSON Schema, as a plain object or a boolean');
const NAME = '1 to 128 letters, digits, or any of "_-.:/"';
const TOOL = v.strictObject(
  {
    name: v.pipe(v.string(NAME), v.regex(/^[\p{L}\p{N}_.:/-]{1,128}$/u, NAME)),
    description: v.optional(v.string('a string')),
    parameters: v.optional(SCHEMA),
  },
  ({ expected }) => {
    if (expected === 'Object') return 'an object with a name';
    return expected === 'never'
      ? 'absent, as a tool has a name, a description and parameters'
      : 'given';
  },
);
const CHOICE = '"auto", "none", "required" or { name }';
const OPTIONS = v.partial(
  v.object({
    grammar: v.string('a string'),
    jsonSchema: SCHEMA,
    tools: v.array(TOOL, 'an array'),
    toolChoice: v.union(
      [v.picklist(['auto', 'none', 'required']), v.object({ name: v.string(CHOICE) }, CHOICE)],
      CHOICE,
    ),
  }),
);

/** It has at most one of a grammar, a schema, and tools that may be called. Those are a copy. */
export interface CheckedForm extends FormOptions {
  readonly tools: readonly Tool[];
  readonly toolChoice: NonNullable<FormOptions['toolChoice']>;
}

export function checkForm(options: FormOptions): CheckedForm {
  const { grammar, jsonSchema, tools: given = [], toolChoice = 'auto' } = parse(OPTIONS, options);
  checkChoice(given, toolChoice);
  const tools: Tool[] = toolChoice === 'none' ? [] : JSON.parse(toJson(given, 'tools'));
  const asked = Object.entries({ grammar, jsonSchema, tools: tools[0] }).filter(
    ([, form]) => form !== undefined,
  );
  if (asked.length > 1) {
    const detail = `a reply has one form, but ${asked.map(([name]) => name).join(' and ')} are given.`;
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  if (grammar !== undefined) checkLength(grammar, 'grammar');
  return { grammar, jsonSchema, tools, toolChoice };
}

function checkChoice(tools: readonly Tool[], choice: CheckedForm['toolChoice']): void {
  const names = new Set<string>();
  for (const { name } of tools) {
    if (names.has(name))
      throw new TensorportError('INVALID_ARGUMENT', `two tools have the name ${quote(name)}.`);
    names.add(name);
  }
  if (choice === 'required' && names.size === 0) {
    throw new TensorportError(
      'INVALID_ARGUMENT',
      'toolChoice is "required", but there are no tools.',
    );
  }
  if (typeof choice === 'object' && !names.has(choice.name)) {
    throw invalidArgument('toolChoice.name', 'the name of one of the tools', choice.name);
  }
}

export function toJson(value: unknown, subject: string): string {
  let json: string;
  try {
    json = JSON.stringify(value);
  } catch (cause) {
    const code = cause instanceof RangeError ? 'LIMIT_EXCEEDED' : 'INVALID_ARGUMENT';
    const [reason] = messageOf(cause).split('\n');
    throw new TensorportError(code, `${subject} cannot be written as JSON: ${reason}.`, { cause });
  }
  checkLength(json, subject);
  return json;
}

function checkLength({ length }: string, subject: string): void {
  if (length <= MAX_LENGTH) return;
  const detail = `${subject} has ${length} characters, over the limit of ${MAX_LENGTH}.`;
  throw new TensorportError('LIMIT_EXCEEDED', detail);
}
