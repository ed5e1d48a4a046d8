import type { TaskModels } from '@tensorport/server';
import type { Embedder, Ranked, Reranker } from '@tensorport/tasks';

/** What the callers ask, with the answers that the models give alone and with no server. */
export interface Script {
  readonly texts: readonly string[];
  readonly vectors: readonly number[][];
  /** Each text as a query, with all of them as its passages. */
  readonly rankings: readonly (readonly Ranked[])[];
  readonly chats: readonly { readonly question: string; readonly answer: string }[];
}

export const REPLY_TOKENS = 6;

const TEXTS = [
  'Bread',
  'How do I mend a puncture?',
  'Take the wheel off, find the hole in the tube, and glue a patch over it.',
  'Le café est fermé le dimanche. 日曜日は休みです。',
  'The tide comes in twice a day, and the harbour dries out in between. '.repeat(4),
];

/** The model is sure of these, so rounding that differs with a step's company changes no token. */
const QUESTIONS = ['What is the capital of France?', 'What is the capital of Japan?', 'Hello!'];

export async function writeScript(
  embedder: Embedder,
  reranker: Reranker,
  generator: TaskModels['generate'],
): Promise<Script> {
  const [vectors, rankings, chats]: [number[][], Ranked[][], Script['chats'][number][]] = [
    [],
    [],
    [],
  ];
  for (const text of TEXTS) {
    vectors.push([...((await embedder.embed([text]))[0] as Float32Array)]);
    rankings.push(await reranker.rerank(text, TEXTS));
  }
  for (const question of QUESTIONS) {
    const options = { maxTokens: REPLY_TOKENS, temperature: 0 };
    const { text } = await generator.generate([{ role: 'user', content: question }], options)
      .result;
    chats.push({ question, answer: text });
  }
  return { texts: TEXTS, vectors, rankings, chats };
}
