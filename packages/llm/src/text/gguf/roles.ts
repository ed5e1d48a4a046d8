// Which of a GGUF's tokens are special, and which end a turn. Converters have often written too
// little about that, so llama.cpp also goes by spellings, and so must whatever reads its files.

import { checkAddedCount } from '../encoding/added-tokens.js';
import type { AddedToken } from '../encoding/definition.js';
import { findString, type StringTable, stringAt } from '../encoding/strings.js';
import type { Keys } from './keys.js';

export const TYPE = { normal: 1, unknown: 2, control: 3, userDefined: 4, byte: 6 } as const;

const words = (text: string): string[] => text.split(/\s+/);

const ENDINGS = words(`</s> <eos> [EOS] [EOT] <EOT> _<EOT> [e~[ <turn|> <|tool_response>
  <end_of_turn> <end_of_utterance> <｜end▁of▁sentence｜> <|end|> <|endoftext|> <|end_of_text|>
  <|im_end|> <|eot_id|> <|eom_id|> <|return|> <|call|> <|calls|> <|flush|>`);

/** The markers of filling in code. Each is found by its spelling where no key names it. */
const FILLING = [
  {
    roles: ['fim_pre', 'prefix'],
    spellings:
      '<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|>',
  },
  {
    roles: ['fim_suf', 'suffix'],
    spellings:
      '<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|>',
  },
  {
    roles: ['fim_mid', 'middle'],
    spellings:
      '<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|>',
  },
  { roles: ['fim_pad'], spellings: '<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]', ends: true },
  {
    roles: ['fim_rep'],
    spellings: '<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>',
    ends: true,
  },
  { roles: ['fim_sep'], spellings: '<|file_sep|>', ends: true },
];

/** These part the channels of a reply, so they keep their text. */
const CHANNEL_MARKERS = words('<|start|> <|channel|> <|constrain|> <|message|>');

/** Gives the tokens that end a turn, and corrects `types`. */
export function settleRoles(
  keys: Keys,
  tokens: StringTable,
  types: Uint8Array,
  eos: number | undefined,
): number[] {
  const spelled = (spellings: readonly string[]): number[] =>
    spellings.flatMap((spelling) => findString(tokens, spelling) ?? []);
  const named = (roles: readonly string[]): number[] =>
    roles.flatMap((role) => keys.token(role, types.length) ?? []);
  const retype = (found: readonly number[], type: number): readonly number[] => {
    for (const token of found) types[token] = type;
    return found;
  };
  const ends = new Set([...retype(spelled(ENDINGS), TYPE.control), ...named(['eot', 'eom'])]);
  if (eos !== undefined) ends.add(eos);
  for (const { roles, spellings, ends: isEnd } of FILLING) {
    const [token = retype(spelled(words(spellings)).slice(0, 1), TYPE.control)[0]] = named(roles);
    if (isEnd && token !== undefined) ends.add(token);
  }
  retype(spelled(CHANNEL_MARKERS), TYPE.userDefined);
  const demote = (spelling: string, type: number): void => {
    for (const token of retype(spelled([spelling]), type)) ends.delete(token);
  };
  const has = (spellings: string): boolean => spelled(words(spellings)).length > 0;
  // Where there are channels, `<|end|>` ends only one of them.
  if (has('<|call|> <|calls|>') && has('<|return|> <|flush|>')) demote('<|end|>', TYPE.userDefined);
  // In Gemma 4, `</s>` is HTML.
  if (has('<|tool_response>')) demote('</s>', TYPE.normal);
  return [...ends].sort((a, b) => a - b);
}

/** GGUF has no place for Phi-3's rule that a token takes the white space after it, so its name decides. */
export function addedTokensOf(
  tokens: StringTable,
  types: Uint8Array,
  modelName: string,
): AddedToken[] {
  const isPhi3 = /phi-?3/i.test(modelName);
  const added: AddedToken[] = [];
  for (let id = 0; id < types.length; id++) {
    const type = types[id] as number;
    if (type < TYPE.unknown || type > TYPE.userDefined) continue;
    const content = stringAt(tokens, id);
    const strips = isPhi3 && !['<unk>', '<s>', '<|endoftext|>'].includes(content);
    added.push({ id, content, special: type !== TYPE.userDefined, rstrip: strips && 'ascii' });
    checkAddedCount(added.length);
  }
  return added;
}
