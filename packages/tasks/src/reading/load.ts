// What loading has in common for all models that read whole texts.

import { Activity, invalidArgument } from '@tensorport/core/backend';
import { defaultClient } from '@tensorport/graph';
import { openPassageTokenizer, type PassageTokenizer } from '@tensorport/llm/tools';
import type { LoadTaskOptions, TextModel } from '../api.js';
import type { Encoder, EncoderOptions } from '../encoder/encoder.js';
import { openEncoder } from '../encoder/open-encoder.js';
import { readSettings, type Settings } from '../settings/settings.js';
import { resolveModel } from '../source/resolve.js';
import { Reader } from './reader.js';

/** For a model none of whose files gives a length. */
const USUAL_LENGTH = 512;
/** transformers writes a huge number for no limit. */
const MAX_LENGTH = 2 ** 20;

/** What a task makes of a model's settings. */
export interface Plan<Model> {
  readonly output: EncoderOptions['output'];
  finish(reader: Reader): Model | Promise<Model>;
}

export interface TaskLoader<Options, Model> {
  /** What errors call the model. */
  readonly name: string;
  check(options: Options | undefined): Options;
  plan(settings: Settings, options: Options): Plan<Model> | Promise<Plan<Model>>;
}

export function loadTask<Options extends LoadTaskOptions, Model extends TextModel>(
  task: TaskLoader<Options, Model>,
  source: string | URL,
  given: Options | undefined,
): Promise<Model> {
  return new Activity(task.name).perform(given, async (signal) => {
    const options = task.check(given);
    const model = await resolveModel(source, 'text', {
      revision: options.revision,
      file: options.file,
      signal,
    });
    const settings = await readSettings(model.folder);
    const { output, finish } = await task.plan(settings, options);
    // Its thread works while this one builds the model.
    const opening = openPassageTokenizer(model.folder, { lowercases: settings.lowercases, signal });
    opening.catch(() => {});
    let encoder: Encoder | undefined;
    try {
      const client = options.client ?? (await defaultClient());
      encoder = await openEncoder(model, { client, output, signal });
      const tokenizer = await opening;
      const maxLength = lengthOf(options.maxLength, settings, tokenizer, encoder);
      return await finish(new Reader({ client, tokenizer, encoder, maxLength }, task.name));
    } catch (error) {
      await Promise.allSettled([
        opening.then((tokenizer) => tokenizer[Symbol.asyncDispose]()),
        encoder?.[Symbol.asyncDispose](),
      ]);
      throw error;
    }
  });
}

function lengthOf(
  asked: number | undefined,
  settings: Settings,
  { facts }: PassageTokenizer,
  encoder: Encoder,
): number {
  const least = facts.before.length + facts.after.length + 1;
  const positions = encoder.maxLength ?? settings.positions;
  const most = Math.min(positions ?? MAX_LENGTH, MAX_LENGTH);
  if (asked !== undefined && (asked < least || asked > most)) {
    throw invalidArgument('maxLength', `from ${least} to ${most} for this model`, asked);
  }
  const own = [settings.maxLength, facts.maxLength].find(
    (length = 0) => length >= least && length <= MAX_LENGTH,
  );
  return Math.min(Math.floor(asked ?? own ?? positions ?? USUAL_LENGTH), most);
}
