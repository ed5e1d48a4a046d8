// The stages that transformers takes from a tokenizer's class and its settings, and not from tokenizer.json.

import type { LibraryConfig } from '../encoding/definition.js';
import { gpt4Words } from '../encoding/patterns.js';
import type { Settings } from './settings.js';

export interface Stages {
  readonly normalizer?: LibraryConfig | null | undefined;
  readonly pre_tokenizer?: LibraryConfig | null | undefined;
  readonly post_processor?: LibraryConfig | null | undefined;
}

const BERT_NAMES = { cls_token: '[CLS]', sep_token: '[SEP]', pad_token: '[PAD]' };
const ROBERTA_NAMES = { cls_token: '<s>', sep_token: '</s>', pad_token: '<pad>' };
const GPT2_TOKEN = '<|endoftext|>';

/** The class in the settings, or else the type of the model, as in `xlmroberta`. */
function classOf({ config, modelType = '' }: Settings): string {
  return (config.tokenizer_class ?? modelType).toLowerCase().replace(/tokenizer.*|[-_]/g, '');
}

/** Whether the model is given the segment of each token. The class for any tokenizer.json gives none. */
export function givesTypes(settings: Settings): boolean {
  const { model_input_names: inputs, tokenizer_class: name } = settings.config;
  return (
    inputs?.includes('token_type_ids') ??
    !/^(PreTrainedTokenizer|TokenizersBackend)/.test(name ?? '')
  );
}

/** What a class calls the tokens that its settings do not name. */
export function defaultNames(settings: Settings, isWordPiece: boolean): Record<string, string> {
  const name = classOf(settings);
  if (name === 'mpnet') return { ...ROBERTA_NAMES, unk_token: '[UNK]', mask_token: '<mask>' };
  if (isWordPiece) return { ...BERT_NAMES, unk_token: '[UNK]', mask_token: '[MASK]' };
  if (!/^(roberta|bart|longformer)$/.test(name)) {
    return { bos_token: GPT2_TOKEN, eos_token: GPT2_TOKEN };
  }
  return { ...ROBERTA_NAMES, unk_token: '<unk>', mask_token: '<mask>' };
}

/** For vocab.txt or vocab.json, which say nothing of how a text is cut. */
export function bareStages(settings: Settings, isWordPiece: boolean): Stages {
  if (isWordPiece) return bertStages(settings, {});
  const hasPrefix = settings.config.add_prefix_space === true;
  const byteLevel = { type: 'ByteLevel', add_prefix_space: hasPrefix };
  if (!classOf(settings).startsWith('qwen2')) return { pre_tokenizer: byteLevel };
  const words = { type: 'Split', pattern: { Regex: gpt4Words('\\p{N}') }, behavior: 'Isolated' };
  const pretokenizers = [words, { ...byteLevel, use_regex: false }];
  return { normalizer: { type: 'NFC' }, pre_tokenizer: { type: 'Sequence', pretokenizers } };
}

/** For vocab.txt or vocab.json: the post-processor, if the class has one. */
export function bareProcessor(
  settings: Settings,
  isWordPiece: boolean,
  idOf: (role: string) => number | undefined,
): LibraryConfig | undefined {
  const { cls_token: usual } = defaultNames(settings, isWordPiece);
  const [cls, sep] = [idOf('cls_token'), idOf('sep_token')];
  if (!usual || cls === undefined || sep === undefined) return undefined;
  const type = usual === BERT_NAMES.cls_token ? 'BertProcessing' : 'RobertaProcessing';
  return { type, cls: ['', cls], sep: ['', sep] };
}

/** What takes the place of the stages in tokenizer.json. */
export function overridingStages(settings: Settings, { normalizer }: Stages): Stages {
  const name = classOf(settings);
  if (normalizer?.type === 'BertNormalizer' && /^(\w*bert|electra|mpnet)$/.test(name)) {
    return bertStages(settings, normalizer);
  }
  if (name !== 'xlmroberta' || !settings.config.tokenizer_class) return {};
  const marks = { type: 'Metaspace', add_prefix_space: settings.config.add_prefix_space !== false };
  const pretokenizers = [{ type: 'WhitespaceSplit' }, marks];
  return { pre_tokenizer: { type: 'Sequence', pretokenizers } };
}

function bertStages({ config }: Settings, stored: LibraryConfig): Stages {
  const normalizer = {
    type: 'BertNormalizer',
    clean_text: true,
    handle_chinese_chars: config.tokenize_chinese_chars ?? stored.handle_chinese_chars ?? true,
    strip_accents: config.strip_accents ?? stored.strip_accents,
    lowercase: config.do_lower_case ?? stored.lowercase ?? true,
  };
  return { normalizer, pre_tokenizer: { type: 'BertPreTokenizer' } };
}
