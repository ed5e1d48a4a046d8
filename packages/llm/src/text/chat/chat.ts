// From a conversation to its tokens, through the model's chat template.

import { TensorportError } from '@tensorport/core';
import { messageOf, quote } from '@tensorport/core/backend';
import { AddedTokens } from '../encoding/added-tokens.js';
import type { ChatRules, Definition } from '../encoding/definition.js';
import type { Encoder } from '../encoding/encoder.js';
import { TokenList } from '../encoding/token-list.js';
import { Budget } from './budget.js';
import { ChatTemplate } from './template.js';

const MAX_TEMPLATE_LENGTH = 1 << 20;
const MASKS = [
  [0xfdd0, 0xfdef],
  [0xe000, 0xf8ff],
] as const;

export class Chat {
  readonly #rules: ChatRules;
  readonly #encoder: Encoder;
  readonly #specials: AddedTokens;
  readonly #parsed = new Map<string, ChatTemplate>();

  constructor({ rules, chat }: Definition, encoder: Encoder) {
    this.#rules = chat;
    this.#encoder = encoder;
    this.#specials = new AddedTokens(rules.added.filter(({ special }) => special));
  }

  /** `json` holds the template's variables. */
  encode(json: string, hasTools: boolean, limit: number): number[] {
    const { templates, variables, startToken } = this.#rules;
    const source = (hasTools ? templates.tool_use : undefined) ?? templates.default;
    if (source === undefined) {
      throw new TensorportError(
        'INVALID_ARGUMENT',
        'the model has no chat template, so it cannot take messages.',
        {
          fix: 'Load it with the option `chatTemplate`, or pass a string as the prompt.',
        },
      );
    }
    const mask = maskOutside(source + json);
    const given = this.#hideSpecials(JSON.parse(json), mask) as Record<string, unknown>;
    const text = render(this.parse(source, 'BAD_FILE'), { ...variables, ...given }, json.length);
    const output = new TokenList(limit);
    // A template that escapes a text, as `tojson` may, escapes the mask too.
    this.#encoder.encodeInto(
      output,
      text.replace(new RegExp(`(?<!\\\\)\\\\+${escapeOf(mask)}`, 'g'), mask),
      mask,
    );
    const { tokens } = output;
    return startToken === undefined || tokens[0] === startToken ? tokens : [startToken, ...tokens];
  }

  /** `code` says whose fault it is if the template is wrong. */
  parse(source: string, code: 'BAD_FILE' | 'INVALID_ARGUMENT'): ChatTemplate {
    if (source.length > MAX_TEMPLATE_LENGTH) {
      const detail = `the chat template has ${source.length} characters, but the limit is ${MAX_TEMPLATE_LENGTH}.`;
      throw new TensorportError('LIMIT_EXCEEDED', detail);
    }
    try {
      const template = this.#parsed.get(source) ?? new ChatTemplate(source);
      this.#parsed.set(source, template);
      return template;
    } catch (cause) {
      throw new TensorportError(
        code,
        `the chat template cannot be parsed: ${quote(messageOf(cause))}.`,
        {
          fix: 'Give a working one as the option `chatTemplate`.',
        },
      );
    }
  }

  /** Variables such as `bos_token` are meant to spell tokens. */
  #hideSpecials(value: unknown, mask: string, isRoot = true): unknown {
    if (typeof value === 'string') return this.#specials.hide(value, mask);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.#hideSpecials(item, mask, false));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        if (isRoot)
          return [key, key.endsWith('_token') ? item : this.#hideSpecials(item, mask, false)];
        return [this.#specials.hide(key, mask), this.#hideSpecials(item, mask, false)];
      }),
    );
  }
}

function escapeOf(mask: string): string {
  return `u${mask.charCodeAt(0).toString(16)}`;
}

/** A character that the text has neither as itself nor escaped: a noncharacter, or else one for private use. */
function maskOutside(text: string): string {
  const used = new Set(text.match(/[\ue000-\uf8ff\ufdd0-\ufdef]|u[ef][\da-f]{3}/g));
  for (const [first, last] of MASKS) {
    for (let code = first; code <= last; code++) {
      const mask = String.fromCharCode(code);
      if (!used.has(mask) && !used.has(escapeOf(mask))) return mask;
    }
  }
  const detail = 'the conversation has every noncharacter and every character for private use.';
  throw new TensorportError('INVALID_ARGUMENT', detail);
}

function render(
  template: ChatTemplate,
  variables: Record<string, unknown>,
  inputLength: number,
): string {
  try {
    return template.render(variables, new Budget(inputLength));
  } catch (cause) {
    if (cause instanceof TensorportError) throw cause;
    const reason = messageOf(cause);
    const isUnknown = /^Unknown (\w+ )?(filter|test|node)/.test(reason);
    const code =
      cause instanceof RangeError
        ? 'LIMIT_EXCEEDED'
        : isUnknown
          ? 'UNSUPPORTED'
          : 'INVALID_ARGUMENT';
    throw new TensorportError(
      code,
      `the chat template fails on this conversation: ${quote(reason)}.`,
    );
  }
}
