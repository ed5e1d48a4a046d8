import type { Candidate, Piece, TextGenerator } from '@tensorport/llm';

/** What OpenAI gives in the place of -Infinity, which JSON lacks. */
const LEAST = -9999;

/** A token's text in the middle of a reply. At the start of one, a tokenizer may drop its space. */
function spell(generator: TextGenerator, token: number): string {
  const alone = generator.detokenize([token]);
  const second = generator.detokenize([token, token]).slice(alone.length);
  return second === ` ${alone}` ? second : alone;
}

/** A token that only ends the turn is no part of the text, and has no entry. */
function shown(generator: TextGenerator, pieces: readonly Piece[]): Piece[] {
  return pieces.filter(({ token }) => spell(generator, token) !== '');
}

function logOf({ logProbability = LEAST }: Partial<Candidate>): number {
  return Math.max(logProbability, LEAST);
}

/** Each entry is worked out when it is sent, since a long reply has very many. */
export function chatLogProbabilities(generator: TextGenerator, pieces: readonly Piece[]): object {
  const describe = (candidate: Candidate | Piece): object => {
    const token = spell(generator, candidate.token);
    const bytes = token.includes('\uFFFD') ? null : [...Buffer.from(token)];
    return { token, logprob: logOf(candidate), bytes };
  };
  const content = shown(generator, pieces).map((piece) => ({
    toJSON: () => ({ ...describe(piece), top_logprobs: (piece.likeliest ?? []).map(describe) }),
  }));
  return { content, refusal: null };
}

/** `offset` is where the first piece starts in the text. */
export function completionLogProbabilities(
  generator: TextGenerator,
  all: readonly Piece[],
  offset: number,
): object {
  const pieces = shown(generator, all);
  const tokens = pieces.map(({ token }) => spell(generator, token));
  const topOf = (piece: Piece): object => {
    const top = new Map<string, number>();
    for (const candidate of [...(piece.likeliest ?? []), piece]) {
      const text = spell(generator, candidate.token);
      if (!top.has(text)) top.set(text, logOf(candidate));
    }
    return Object.fromEntries(top);
  };
  let end = offset;
  return {
    tokens,
    token_logprobs: pieces.map(logOf),
    top_logprobs: pieces.map((piece) => ({ toJSON: () => topOf(piece) })),
    text_offset: pieces.map(({ text }) => {
      end += text.length;
      return end - text.length;
    }),
  };
}
