import { loadEmbedder } from 'tensorport';
import type { Line } from './lines.js';

/** A line, and the cosine of the angle between its meaning and the query's: 1 at best. */
export interface Match extends Line {
  readonly score: number;
}

/** Ranks the lines by how close each is in meaning to the query, best first. */
export async function search(
  query: string,
  lines: readonly Line[],
  model: string,
): Promise<Match[]> {
  // With vectors of length 1, a dot product is a cosine.
  await using embedder = await loadEmbedder(model, { normalize: true });
  const embedded = await embedder.embed([query, ...lines.map((line) => line.text)]);

  const cut = embedded.truncated.filter((isCut) => isCut).length;
  if (cut > 0) {
    console.error(`note: only the first ${embedder.maxLength} tokens count in ${cut} text(s).`);
  }

  const wanted = embedded[0] as Float32Array;
  return lines
    .map((line, index) => ({ ...line, score: dot(wanted, embedded[index + 1] as Float32Array) }))
    .sort((a, b) => b.score - a.score);
}

function dot(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
}
