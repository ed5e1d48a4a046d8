// What the files beside a vocabulary say: its named tokens, its chat templates and its end tokens.

import { join } from 'node:path';
import * as v from 'valibot';
import { readOptionalFile, readOptionalJson } from '../../model-files.js';
import type { AddedToken } from '../encoding/definition.js';
import { TokenId } from './pipeline.js';

const MAX_BYTES = 16 << 20;

const Flag = v.nullish(v.boolean());
const TOKEN = {
  content: v.string(),
  special: Flag,
  normalized: Flag,
  single_word: Flag,
  lstrip: Flag,
  rstrip: Flag,
};
const StoredToken = v.object({ id: TokenId, ...TOKEN });
const Named = v.union([
  v.string(),
  v.pipe(
    v.object(TOKEN),
    v.transform(({ content }) => content),
  ),
]);
const Names = v.nullish(v.union([v.array(Named), v.record(v.string(), Named)]));
const Templates = v.nullish(
  v.union([
    v.string(),
    v.array(v.object({ name: v.string(), template: v.string() })),
    v.record(v.string(), v.string()),
  ]),
);

const Config = v.looseObject({
  added_tokens_decoder: v.nullish(v.record(v.pipe(v.string(), v.digits()), v.object(TOKEN))),
  additional_special_tokens: Names,
  extra_special_tokens: Names,
  chat_template: Templates,
  tokenizer_class: v.nullish(v.string()),
  truncation_side: v.nullish(v.picklist(['left', 'right'])),
  model_input_names: v.nullish(v.array(v.string())),
  model_max_length: v.fallback(v.nullish(v.number()), null),
  max_len: v.fallback(v.nullish(v.number()), null),
});
const Typed = v.fallback(v.object({ model_type: v.optional(v.string()) }), {});

const Ids = v.nullish(v.union([v.number(), v.array(v.number())]));
const Ending = v.object({ eos_token_id: Ids });
const Endings = v.object({
  eos_token_id: Ids,
  text_config: v.nullish(Ending),
  model: v.fallback(v.nullish(Ending), null),
});

export const AddedTokenForm: v.GenericSchema<unknown, AddedToken> = v.pipe(
  StoredToken,
  v.transform(addedTokenOf),
);

export interface Settings {
  /** tokenizer_config.json, over special_tokens_map.json. */
  readonly config: v.InferOutput<typeof Config>;
  /** From config.json, if these name no class. */
  readonly modelType: string | undefined;
  readonly added: readonly AddedToken[];
  /** Such as `bos_token`. */
  readonly named: Readonly<Record<string, string>>;
  /** The spellings of these and of the other tokens that are listed as special. */
  readonly specials: readonly string[];
}

function addedTokenOf(token: v.InferOutput<typeof StoredToken>): AddedToken {
  return {
    id: token.id,
    content: token.content,
    special: token.special ?? false,
    normalized: token.normalized ?? !token.special,
    singleWord: token.single_word ?? false,
    lstrip: token.lstrip ?? false,
    rstrip: token.rstrip ?? false,
  };
}

export async function readSettings(folder: string): Promise<Settings> {
  const own = await readOptionalJson(join(folder, 'tokenizer_config.json'), Config, MAX_BYTES);
  const map = await readOptionalJson(join(folder, 'special_tokens_map.json'), Config, MAX_BYTES);
  // Before there was `added_tokens_decoder`, the map was the one that counted.
  const config = own?.added_tokens_decoder ? own : { ...own, ...map };
  const extra = config.extra_special_tokens ?? {};
  const named = Object.entries({ ...config, ...extra }).flatMap(([key, value]) => {
    const parsed = key.endsWith('_token') ? v.safeParse(Named, value) : undefined;
    return parsed?.success ? [[key, parsed.output] as const] : [];
  });
  const listed = [config.additional_special_tokens ?? [], extra].flatMap((names) =>
    Object.values<string>(names),
  );
  const added = config.added_tokens_decoder
    ? Object.entries(config.added_tokens_decoder).map(([id, token]) =>
        addedTokenOf({ ...token, id: Number(id) }),
      )
    : await readOldAddedTokens(folder);
  const model = config.tokenizer_class
    ? undefined
    : await readOptionalJson(join(folder, 'config.json'), Typed, MAX_BYTES);
  return {
    config,
    modelType: model?.model_type,
    added,
    named: Object.fromEntries(named),
    specials: [...named.map(([, spelling]) => spelling), ...listed],
  };
}

async function readOldAddedTokens(folder: string): Promise<AddedToken[]> {
  const ids = await readOptionalJson(
    join(folder, 'added_tokens.json'),
    v.record(v.string(), TokenId),
    MAX_BYTES,
  );
  return Object.entries(ids ?? {}).map(([content, id]) => addedTokenOf({ id, content }));
}

/** Files of their own come before those in tokenizer_config.json. */
export async function readTemplates(
  folder: string,
  { config }: Settings,
): Promise<Record<string, string>> {
  const own = await readOptionalFile(join(folder, 'chat_template.jinja'), MAX_BYTES);
  const forTools = await readOptionalFile(
    join(folder, 'additional_chat_templates/tool_use.jinja'),
    MAX_BYTES,
  );
  const inJson = own
    ? undefined
    : await readOptionalJson(join(folder, 'chat_template.json'), Config, MAX_BYTES);
  const templates = byName(own?.toString() ?? inJson?.chat_template ?? config.chat_template);
  return forTools ? { ...templates, tool_use: forTools.toString() } : templates;
}

function byName(templates: v.InferOutput<typeof Templates>): Record<string, string> {
  if (!templates) return {};
  if (typeof templates === 'string') return { default: templates };
  if (!Array.isArray(templates)) return templates;
  return Object.fromEntries(templates.map(({ name, template }) => [name, template]));
}

/** The numbers that end a reply, by each of the files that may say so. */
export async function readEndTokens(folder: string): Promise<number[]> {
  const files: (v.InferOutput<typeof Ending> | null | undefined)[] = [];
  for (const name of ['generation_config.json', 'config.json', 'genai_config.json']) {
    const file = await readOptionalJson(join(folder, name), Endings, MAX_BYTES);
    files.push(file, file?.text_config, file?.model);
  }
  return files.flatMap((part) => part?.eos_token_id ?? []);
}
