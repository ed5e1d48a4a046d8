// The stages of a tokenizer.json around its model. `@huggingface/tokenizers` runs those that it runs as
// the Rust library does, and the others become steps of our own.

import * as v from 'valibot';
import { checkForm } from '../../model-files.js';
import type {
  Layouts,
  LibraryConfig,
  Rules,
  Slot,
  SplitBehavior,
  WordStep,
} from '../encoding/definition.js';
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
const Segment = v.optional(v.pipe(TokenId, v.maxValue(255)), 0);
const Parts = v.array(
  v.union([
    v.object({ SpecialToken: v.object({ id: v.string(), type_id: Segment }) }),
    v.object({ Sequence: v.object({ id: v.picklist(['A', 'B']), type_id: Segment }) }),
  ]),
);
const Template = v.object({
  single: Parts,
  pair: v.optional(Parts),
  special_tokens: v.record(v.string(), v.object({ ids: v.array(TokenId) })),
});
const Ends = v.object({ cls: v.tuple([v.string(), TokenId]), sep: v.tuple([v.string(), TokenId]) });

const WORD = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}';
const PUNCTUATION = '\\p{P}!-/:-@\\[-`{-~';
const FIRST: Slot = { content: 0, type: 0 };
const SECOND: Slot = { content: 1, type: 1 };
const UNFRAMED: Layouts = { single: [FIRST], pair: [FIRST, SECOND] };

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
      return [split(`[${PUNCTUATION}]`, checkForm(path, Behavior, stage.behavior ?? 'Isolated'))];
    case 'BertPreTokenizer':
      return [split(`[^${PUNCTUATION}\\p{White_Space}]+|[${PUNCTUATION}]`, 'Removed', true)];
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

export type Frames = Required<Pick<Rules, 'before' | 'after' | 'layouts'>>;

/** The tokens that post-processors put around one text, and around a pair. */
export function framingOf(path: string, stages: readonly LibraryConfig[]): Frames {
  const all = stages.flatMap((stage) => layoutsOf(path, stage) ?? []);
  const single = all.reduce(
    (inner, outer) =>
      outer.single.flatMap((slot) =>
        slot.content === 0 && inner !== UNFRAMED.single ? inner : slot,
      ),
    UNFRAMED.single,
  );
  const text = single.findIndex(({ content }) => content === 0);
  const join = (slots: readonly Slot[]): number[] =>
    slots.flatMap(({ content }) => (typeof content === 'number' ? [] : content));
  return {
    before: join(single.slice(0, text)),
    after: join(single.slice(text)),
    layouts: { single, pair: (all.at(-1) ?? UNFRAMED).pair },
  };
}

/** Each text of a pair gets the same tokens around it. */
export function framingAround(before: number[], after: number[]): Frames {
  const around = (text: Slot): Slot[] => [
    { ...text, content: before },
    text,
    { ...text, content: after },
  ];
  return {
    before,
    after,
    layouts: { single: around(FIRST), pair: [FIRST, SECOND].flatMap(around) },
  };
}

function layoutsOf(path: string, stage: LibraryConfig): Layouts | undefined {
  if (stage.type === 'BertProcessing' || stage.type === 'RobertaProcessing') {
    const { cls, sep } = checkForm(path, Ends, stage);
    const end = { content: [sep[1]], type: 0 };
    const single = [{ content: [cls[1]], type: 0 }, FIRST, end];
    const second =
      stage.type === 'BertProcessing'
        ? [SECOND, { ...end, type: 1 }]
        : [end, { ...SECOND, type: 0 }, end];
    return { single, pair: [...single, ...second] };
  }
  if (stage.type !== 'TemplateProcessing') return undefined;
  const { single, pair, special_tokens: specials } = checkForm(path, Template, stage);
  const slotOf = (part: (typeof single)[number]): Slot =>
    'Sequence' in part
      ? { content: part.Sequence.id === 'A' ? 0 : 1, type: part.Sequence.type_id }
      : { content: specials[part.SpecialToken.id]?.ids ?? [], type: part.SpecialToken.type_id };
  return { single: single.map(slotOf), pair: pair?.map(slotOf) ?? UNFRAMED.pair };
}
