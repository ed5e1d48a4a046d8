// The stages of a tokenizer.json around its model. `@huggingface/tokenizers` runs those that it runs as
// the Rust library does, and the others become steps of our own.

import * as v from 'valibot';
import { checkForm } from '../../model-files.js';
import type { LibraryConfig, Rules, SplitBehavior, WordStep } from '../encoding/definition.js';
import { patternOf } from '../encoding/library.js';
import { GPT2_WORDS, isolating } from '../encoding/patterns.js';
import { SPACE_MARK } from '../encoding/spellings.js';

export const TokenId: v.GenericSchema<number> = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const Stage: v.GenericSchema<LibraryConfig> = v.looseObject({ type: v.string() });

const Behavior = v.picklist([
  'Isolated',
  'Removed',
  'MergedWithPrevious',
  'MergedWithNext',
  'Contiguous',
]);
const Split = v.object({
  pattern: v.union([v.object({ Regex: v.string() }), v.object({ String: v.string() })]),
  behavior: Behavior,
  invert: v.optional(v.boolean()),
});
const Metaspace = v.object({
  replacement: v.optional(v.pipe(v.string(), v.minLength(1), v.maxLength(2)), SPACE_MARK),
  prepend_scheme: v.optional(v.picklist(['always', 'first', 'never']), 'always'),
  add_prefix_space: v.optional(v.boolean(), true),
  split: v.optional(v.boolean(), true),
});
const Template = v.object({
  single: v.array(v.object({ SpecialToken: v.optional(v.object({ id: v.string() })) })),
  special_tokens: v.record(v.string(), v.object({ ids: v.array(TokenId) })),
});
const Ends = v.object({ cls: v.tuple([v.string(), TokenId]), sep: v.tuple([v.string(), TokenId]) });

const WORD = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}';

/** The stages of a sequence, whose list is called `key`, or the one stage. */
export function stagesOf(
  path: string,
  stage: LibraryConfig | null | undefined,
  key: string,
): LibraryConfig[] {
  if (stage?.type !== 'Sequence') return stage ? [stage] : [];
  return checkForm(path, v.array(Stage), stage[key]).flatMap((each) => stagesOf(path, each, key));
}

function split(pattern: string, behavior: SplitBehavior, invert = false): WordStep {
  return { kind: 'split', pattern, behavior, invert };
}

/** `ByteLevel` also respells a word, which is the encoder's work. */
export function stepsOf(path: string, stage: LibraryConfig): WordStep[] {
  switch (stage.type) {
    case 'ByteLevel': {
      const spacing: WordStep[] = stage.add_prefix_space
        ? [{ kind: 'mark', mark: ' ', prefix: 'each' }]
        : [];
      return stage.use_regex === false ? spacing : [...spacing, isolating(GPT2_WORDS)];
    }
    case 'Split': {
      const { pattern, behavior, invert } = checkForm(path, Split, stage);
      return [split(patternOf(pattern), behavior, invert)];
    }
    case 'Digits':
      return [split('\\p{N}', stage.individual_digits ? 'Isolated' : 'Contiguous')];
    case 'Punctuation':
      return [
        split('[\\p{P}!-/:-@\\[-`{-~]', checkForm(path, Behavior, stage.behavior ?? 'Isolated')),
      ];
    case 'Whitespace':
      return [split(`[${WORD}]+|[^${WORD}\\p{White_Space}]+`, 'Removed', true)];
    case 'WhitespaceSplit':
      return [split('\\p{White_Space}+', 'Removed')];
    case 'Metaspace':
      return metaspaceSteps(checkForm(path, Metaspace, stage));
    default:
      return [{ kind: 'library', config: stage }];
  }
}

function metaspaceSteps(config: v.InferOutput<typeof Metaspace>): WordStep[] {
  const scheme = config.add_prefix_space ? config.prepend_scheme : 'never';
  const mark = config.replacement;
  const marking: WordStep = { kind: 'mark', mark, prefix: scheme === 'always' ? 'each' : scheme };
  return config.split ? [marking, split(patternOf({ String: mark }), 'MergedWithNext')] : [marking];
}

/** The tokens that post-processors put around one text. */
export function framingOf(
  path: string,
  stages: readonly LibraryConfig[],
): Pick<Rules, 'before' | 'after'> {
  const frames = stages.map((stage) => frameOf(path, stage));
  return {
    before: frames.toReversed().flatMap(([before]) => before),
    after: frames.flatMap(([, after]) => after),
  };
}

function frameOf(path: string, stage: LibraryConfig): [before: number[], after: number[]] {
  if (stage.type === 'BertProcessing' || stage.type === 'RobertaProcessing') {
    const { cls, sep } = checkForm(path, Ends, stage);
    return [[cls[1]], [sep[1]]];
  }
  if (stage.type !== 'TemplateProcessing') return [[], []];
  const { single, special_tokens: specials } = checkForm(path, Template, stage);
  const parts = single.map(({ SpecialToken: token }) => token && (specials[token.id]?.ids ?? []));
  const text = parts.indexOf(undefined);
  const join = (some: typeof parts): number[] => some.flatMap((ids) => ids ?? []);
  return [join(parts.slice(0, text)), join(parts.slice(text))];
}
