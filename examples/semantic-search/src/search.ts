import { loadModel } from '@tensorport/onnx';
import { embed } from './embed.js';
import type { Line } from './lines.js';
import type { ModelFiles } from './model-files.js';
import { loadTokenizer, MAX_TOKENS } from './tokenizer.js';

/** A line, and the cosine of the angle between its meaning and the query's: 1 at best. */
export interface Match extends Line {
  readonly score: number;
}

/** Ranks the lines by how close each is in meaning to the query, best first. */
export async function search(
  query: string,
  lines: readonly Line[],
  files: ModelFiles,
): Promise<Match[]> {
  const tokenize = await loadTokenizer(files.tokenizer);
  const texts = [query, ...lines.map((line) => line.text)].map(tokenize);
  const cut = texts.filter((text) => text.isCut).length;
  if (cut > 0) console.error(`note: only the first ${MAX_TOKENS} tokens count in ${cut} text(s).`);

  await using model = await loadModel(files.model);
  const [wanted = [], ...vectors] = await embed(model, texts);

  return lines
    .map((line, index) => ({ ...line, score: dot(wanted, vectors[index] ?? []) }))
    .sort((a, b) => b.score - a.score);
}

function dot(a: readonly number[], b: readonly number[]): number {
  return a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
}
