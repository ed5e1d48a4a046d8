import { TensorportError } from '@tensorport/core';
import { invalidArgument, quote, type Steps } from '@tensorport/core/backend';
import { integerIn, type Tokenized } from '@tensorport/llm/tools';
import * as v from 'valibot';
import type { Embedder, EmbedOptions, LoadEmbedderOptions, Reading } from './api.js';
import { checkList, checkOptions, LOADING, TEXT } from './reading/arguments.js';
import { loadTask, type Plan } from './reading/load.js';
import { type Input, MAX_TEXTS, type Parts, type Reader } from './reading/reader.js';
import { readDense } from './settings/dense.js';
import { POOLING_NAMES, readPooling, unsupportedModule } from './settings/modules.js';
import type { Settings } from './settings/settings.js';

/** As in PyTorch, so that a vector of zeros stays one. */
const LEAST_NORM = 1e-12;
const MAX_TOKENS = 2 ** 20;

const FORMS = {
  ...LOADING,
  pooling: v.picklist(POOLING_NAMES, `one of ${POOLING_NAMES.join(', ')}`),
  normalize: v.boolean('true or false'),
};

/** From a pooled row to a vector. */
interface Head {
  readonly dimensions: number;
  readonly poolsPrompt: boolean;
  /** All before the last normalizing. */
  prepare(row: Float32Array): Steps<Float32Array>;
  /** `count` is how many numbers the caller wants. */
  finish(vector: Float32Array, count: number | undefined): Float32Array;
}

/**
 * Opens a model that turns texts into vectors, from its name on the hub or its folder.
 *
 * @example
 * ```ts
 * await using embedder = await loadEmbedder('sentence-transformers/all-MiniLM-L6-v2');
 * const vectors = await embedder.embed(['first text', 'second text']);
 * ```
 * @public
 */
export function loadEmbedder(
  source: string | URL,
  options?: LoadEmbedderOptions,
): Promise<Embedder> {
  const check = (given?: LoadEmbedderOptions): LoadEmbedderOptions =>
    checkOptions(given, FORMS, 'loadEmbedder');
  return loadTask({ name: 'embedder', check, plan }, source, options);
}

async function plan(settings: Settings, options: LoadEmbedderOptions): Promise<Plan<Embedder>> {
  if (settings.hasHead && !options.pooling) {
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `${settings.folder} is a reranker or a classifier, not an embedder.`,
      {
        fix: 'Load it with `loadReranker` or `loadClassifier`.',
      },
    );
  }
  const [first, ...rest] = settings.modules ?? [];
  const stray =
    first?.kind === 'Pooling'
      ? rest.find(({ kind }) => kind !== 'Dense' && kind !== 'Normalize')
      : first;
  if (stray) throw unsupportedModule(stray);
  const { poolings, poolsPrompt } = first
    ? await readPooling(first)
    : { poolings: ['mean' as const], poolsPrompt: true };
  return {
    output: options.pooling ? [options.pooling] : poolings,
    async finish(reader) {
      const head = await headOf(settings, options.normalize, reader.parts.encoder.width);
      return embedderOf(reader, settings, { ...head, poolsPrompt });
    },
  };
}

async function headOf(
  settings: Settings,
  asked: boolean | undefined,
  pooledWidth: number,
): Promise<Omit<Head, 'poolsPrompt'>> {
  const modules = settings.modules?.slice(1) ?? [];
  const endsNormal = !settings.modules?.length || modules.at(-1)?.kind === 'Normalize';
  while (modules.at(-1)?.kind === 'Normalize') modules.pop();
  const layers: (Head['prepare'] | undefined)[] = [];
  let width = pooledWidth;
  for (const module of modules) {
    const dense = module.kind === 'Dense' ? await readDense(module, width) : undefined;
    layers.push(dense?.apply);
    width = dense?.width ?? width;
  }
  const dimensions = Math.min(width, settings.dimensions ?? width);
  return {
    dimensions,
    *prepare(row) {
      let vector = row;
      for (const dense of layers) vector = dense ? yield* dense(vector) : normalized(vector);
      return vector;
    },
    finish(vector, count) {
      if (!(asked ?? endsNormal)) return vector.slice(0, count ?? dimensions);
      // The model's own `truncate_dim` comes after its normalizing.
      if (!asked && !count && dimensions < width) return normalized(vector).slice(0, dimensions);
      return normalized(vector, count ?? dimensions);
    },
  };
}

/** Its first `count` numbers, scaled to a length of 1. */
function normalized(vector: Float32Array, count = vector.length): Float32Array {
  const result = vector.slice(0, count);
  let squares = 0;
  for (let at = 0; at < count; at++) squares += (result[at] as number) ** 2;
  const scale = 1 / Math.max(Math.sqrt(squares), LEAST_NORM);
  for (let at = 0; at < count; at++) result[at] = (result[at] as number) * scale;
  return result;
}

function embedderOf(reader: Reader, settings: Settings, head: Head): Embedder {
  const { parts } = reader;
  const vocabularySize = settings.vocabularySize ?? parts.tokenizer.facts.vocabularySize;
  const forms = {
    promptName: TEXT,
    prompt: TEXT,
    dimensions: integerIn(1, head.dimensions),
    signal: v.any(),
  };
  const embed = async (
    texts: unknown,
    options: EmbedOptions,
    signal: AbortSignal | undefined,
  ): Promise<Float32Array[] & Reading> => {
    const given = checkList(texts, 'texts', MAX_TEXTS);
    const prompt = promptOf(options, settings);
    const inputOf = (text: unknown, index: number): Input => {
      if (typeof text === 'string') return prompt + text;
      if (prompt !== '' && (options.prompt ?? options.promptName) !== undefined) {
        throw invalidArgument(`texts.${index}`, 'a string, since there is a prompt', text);
      }
      return cutTokens(checkTokens(text, `texts.${index}`, vocabularySize), parts);
    };
    const unpooled =
      head.poolsPrompt || prompt === '' ? 0 : await promptLength(prompt, parts, signal);
    const finish = (vector: Float32Array): Float32Array => head.finish(vector, options.dimensions);
    return reader.read({ given, inputOf, prepare: head.prepare, finish, unpooled, signal });
  };
  return {
    ...reader.model,
    dimensions: head.dimensions,
    prompts: settings.prompts,
    embed: (texts, options) =>
      reader.perform(options, async (signal) =>
        embed(texts, checkOptions(options, forms, 'embed'), signal),
      ),
  };
}

function promptOf(
  { prompt, promptName: name }: EmbedOptions,
  { prompts, defaultPrompt }: Settings,
): string {
  if (name === undefined) return prompt ?? defaultPrompt;
  if (Object.hasOwn(prompts, name)) return prompt ?? (prompts[name] as string);
  const names = Object.keys(prompts).join(', ') || 'none';
  throw new TensorportError(
    'INVALID_ARGUMENT',
    `the model has no prompt ${quote(name)}. It has ${names}.`,
    {
      fix: 'Name one of those, or pass the text itself as `prompt`.',
    },
  );
}

/** With the special tokens before it. */
async function promptLength(
  prompt: string,
  { tokenizer, maxLength }: Parts,
  signal: AbortSignal | undefined,
): Promise<number> {
  const [{ tokens }] = (await tokenizer.encode([prompt], maxLength, signal)) as [Tokenized];
  return tokens.length - Math.min(tokenizer.facts.after.length, 1);
}

function checkTokens(tokens: unknown, subject: string, vocabularySize: number): readonly number[] {
  if (!Array.isArray(tokens) || tokens.length === 0 || tokens.length > MAX_TOKENS) {
    throw invalidArgument(subject, `a string, or an array of 1 to ${MAX_TOKENS} tokens`, tokens);
  }
  const at = tokens.findIndex(
    (token) => !Number.isInteger(token) || token < 0 || token >= vocabularySize,
  );
  if (at < 0) return tokens;
  const { detail } = invalidArgument(
    `${subject}.${at}`,
    `a token below ${vocabularySize}`,
    tokens[at],
  );
  throw new TensorportError('INVALID_ARGUMENT', detail, {
    fix: "Pass the text, or tokens from this model's own tokenizer.",
  });
}

/** The special tokens at the end that is dropped stay. */
function cutTokens(tokens: readonly number[], { maxLength, tokenizer }: Parts): Tokenized {
  const { side, before, after } = tokenizer.facts;
  const truncated = tokens.length > maxLength;
  const kept = new Uint32Array(
    side === 'left' ? tokens.slice(-maxLength) : tokens.slice(0, maxLength),
  );
  const [specials, from, to] =
    side === 'left'
      ? [before, 0, 0]
      : [after, tokens.length - after.length, maxLength - after.length];
  if (truncated && specials.every((token, at) => tokens[from + at] === token))
    kept.set(specials, to);
  return { tokens: kept, types: undefined, truncated };
}
