// The tasks of a model that ends in a head which scores labels: reranking and classifying.

import { type AbortOptions, TensorportError } from '@tensorport/core';
import { invalidArgument } from '@tensorport/core/backend';
import type { Passage } from '@tensorport/llm/tools';
import * as v from 'valibot';
import type { Classifier, Labelled, LoadTaskOptions, Reranker, TextModel } from './api.js';
import { checkList, checkOptions, LOADING } from './reading/arguments.js';
import { loadTask, type Plan } from './reading/load.js';
import { MAX_TEXTS, type Reader, withReading } from './reading/reader.js';
import { activationNamed, sigmoid } from './settings/activations.js';
import { unsupportedModule } from './settings/modules.js';
import type { Settings } from './settings/settings.js';

/** They are sorted in one piece. */
const MAX_PASSAGES = 2 ** 14;
const CALLING = { signal: v.any() };

/**
 * Opens a cross-encoder, which scores passages as answers to a query.
 *
 * @example
 * ```ts
 * await using reranker = await loadReranker('cross-encoder/ms-marco-MiniLM-L6-v2');
 * const [best] = await reranker.rerank('a question', passages);
 * ```
 * @public
 */
export function loadReranker(source: string | URL, options?: LoadTaskOptions): Promise<Reranker> {
  return loadScorer('Reranker', rerankerOf, source, options);
}

/**
 * Opens a model that gives texts, or pairs of them, its labels.
 *
 * @example
 * ```ts
 * await using classifier = await loadClassifier('distilbert/distilbert-base-uncased-finetuned-sst-2-english');
 * const [[likeliest]] = await classifier.classify(['What a film!']);
 * ```
 * @public
 */
export function loadClassifier(
  source: string | URL,
  options?: LoadTaskOptions,
): Promise<Classifier> {
  return loadScorer('Classifier', classifierOf, source, options);
}

function loadScorer<Model extends TextModel>(
  title: string,
  make: (reader: Reader, settings: Settings) => Model,
  source: string | URL,
  options: LoadTaskOptions | undefined,
): Promise<Model> {
  const name = title.toLowerCase();
  const check = (given?: LoadTaskOptions): LoadTaskOptions =>
    checkOptions(given, LOADING, `load${title}`);
  const plan = (settings: Settings): Plan<Model> => {
    if (settings.hasHead === false) {
      const detail = `${settings.folder} is no ${name}: it has no head that classifies a sequence.`;
      throw new TensorportError('INVALID_ARGUMENT', detail, {
        fix: 'Load an embedder with `loadEmbedder`.',
      });
    }
    if (settings.modules?.[0]) throw unsupportedModule(settings.modules[0]);
    return { output: 'logits', finish: (reader) => make(reader, settings) };
  };
  return loadTask({ name, check, plan }, source, options);
}

function rerankerOf(reader: Reader, { folder, activation, defaultPrompt }: Settings): Reranker {
  const { width } = reader.parts.encoder;
  if (width !== 1) {
    const detail = `${folder} is no reranker: it scores ${width} labels, not one.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, {
      fix: 'Load it with `loadClassifier`, which takes pairs too.',
    });
  }
  const activate = activation === undefined ? sigmoid : activationNamed(activation, folder);
  const finish = (row: Float32Array): number => row[0] as number;
  return {
    ...reader.model,
    rerank: (query, passages, options) =>
      reader.perform(options, async (signal) => {
        checkOptions<AbortOptions>(options, CALLING, 'rerank');
        if (typeof query !== 'string') throw invalidArgument('query', 'a string', query);
        const given = checkList(passages, 'passages', MAX_PASSAGES);
        const first = defaultPrompt + query;
        const inputOf = (passage: unknown, index: number): Passage => {
          if (typeof passage === 'string') return [first, passage];
          throw invalidArgument(`passages.${index}`, 'a string', passage);
        };
        const logits = await reader.read({ given, inputOf, finish, signal });
        const ranked = logits.map((logit, index) => ({ index, score: activate(logit) }));
        return withReading(ranked.sort(byScore), logits);
      }),
  };
}

function classifierOf(reader: Reader, settings: Settings): Classifier {
  const { width: length } = reader.parts.encoder;
  const labels = Object.freeze(
    Array.from({ length }, (_, at) => settings.labels[at] ?? `LABEL_${at}`),
  );
  const finish = (row: Float32Array): Labelled[] =>
    scoresOf(Array.from(row), settings.problem)
      .map((score, at) => ({ label: labels[at] as string, score }))
      .sort(byScore);
  return {
    ...reader.model,
    labels,
    classify: (texts, options) =>
      reader.perform(options, async (signal) => {
        checkOptions<AbortOptions>(options, CALLING, 'classify');
        const given = checkList(texts, 'texts', MAX_TEXTS);
        return reader.read({ given, inputOf: passageOf, finish, signal });
      }),
  };
}

function passageOf(text: unknown, index: number): Passage {
  if (typeof text === 'string') return text;
  const [first, second] = Array.isArray(text) && text.length === 2 ? text : [];
  if (typeof first === 'string' && typeof second === 'string') return [first, second];
  throw invalidArgument(`texts.${index}`, 'a string, or an array of two', text);
}

/** As transformers' pipeline chooses. */
function scoresOf(logits: number[], problem: string | undefined): number[] {
  if (problem === 'regression') return logits;
  if (problem === 'multi_label_classification' || logits.length === 1) return logits.map(sigmoid);
  const most = logits.reduce((a, b) => Math.max(a, b));
  const weights = logits.map((logit) => Math.exp(logit - most));
  const sum = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / sum);
}

function byScore(a: { score: number }, b: { score: number }): number {
  return b.score - a.score;
}
