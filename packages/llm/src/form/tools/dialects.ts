// How each family of models writes its calls, and how its chat template shows the family.

/** Each mark is text, or the spelling of a special token. A blank may stand between two marks. */
export interface Dialect {
  /** One of these starts the calls, which go on to the reply's end. */
  readonly openers: readonly string[];
  /** The marks from the opener to the first call, from one call to the next, and after the last. */
  readonly before: readonly string[];
  readonly between: readonly string[];
  readonly after: readonly string[];
  /**
   * - `object`: `{"name": "f", "arguments": {}}`, perhaps with an `id`.
   * - `bare`: `{"name": "f", "parameters": {}}`, whose start is the opener. Only a reply's start opens it.
   * - `marked`: `f[ARGS]{}`, perhaps with `[CALL_ID]` and an id after the name.
   */
  readonly call: 'object' | 'bare' | 'marked';
}

/** Mistral's templates take no id but one of so many letters and digits. */
export const ID_LENGTH = 9;
export const CALL_ID = '[CALL_ID]';
export const ARGUMENTS = '[ARGS]';

export const DIALECTS = {
  hermes: {
    openers: ['<tool_call>'],
    before: [],
    between: ['</tool_call>', '<tool_call>'],
    after: ['</tool_call>'],
    call: 'object',
  },
  llama: {
    openers: ['{"name":', '{"type": "function", "name":'],
    before: [],
    between: [';'],
    after: [],
    call: 'bare',
  },
  mistral: {
    openers: ['[TOOL_CALLS]'],
    before: ['['],
    between: [','],
    after: [']'],
    call: 'object',
  },
  tekken: {
    openers: ['[TOOL_CALLS]'],
    before: [],
    between: ['[TOOL_CALLS]'],
    after: [],
    call: 'marked',
  },
  phi: {
    openers: ['<|tool_call|>'],
    before: ['['],
    between: [','],
    after: [']', '<|/tool_call|>'],
    call: 'object',
  },
} as const satisfies Record<string, Dialect>;

export type DialectName = keyof typeof DIALECTS;

/** What a chat template does about tools. */
export interface Convention {
  readonly dialect: DialectName;
  /** Whether it describes the tools that it is given. */
  readonly showsTools: boolean;
  /** Whether it writes earlier calls and their results. */
  readonly showsCalls: boolean;
  /** Whether it writes a system turn, which some refuse and some leave out. */
  readonly takesSystem: boolean;
}

/** A template of no known family is given plain messages, which ask for Hermes's way. */
export function conventionOf(template = ''): Convention {
  const dialect = dialectOf(template);
  // Phi's template has marks for tools, but takes them only as a text inside a message.
  const isNative = dialect !== undefined && dialect !== 'phi';
  return {
    dialect: dialect ?? 'hermes',
    showsTools: isNative && /\btools\b/.test(template),
    showsCalls: isNative && template.includes('tool_calls'),
    takesSystem: /['"]system['"]/.test(template) && !/system role/i.test(template),
  };
}

function dialectOf(template: string): DialectName | undefined {
  const has = (text: string): boolean => template.includes(text);
  if (has('[TOOL_CALLS]')) return has(ARGUMENTS) ? 'tekken' : 'mistral';
  if (has('<|tool|>') && has('<|/tool|>')) return 'phi';
  if (has('<|start_header_id|>ipython') && has('"parameters": ')) return 'llama';
  // Some families have XML between the same marks.
  return /<tool_call>[^<]{0,200}\{\\?["']name/.test(template) && !has('<function=')
    ? 'hermes'
    : undefined;
}

/** Where a text first has an opener, or ends in the start of one. Its length if it does neither. */
export function startOfOpener({ openers, call }: Dialect, text: string): number {
  for (let at = 0; at < (call === 'bare' ? 1 : text.length); at++) {
    if (openers.some((opener) => opener.startsWith(text.slice(at, at + opener.length)))) return at;
  }
  return text.length;
}
