/** The logits of every token, from a new sequence that takes them in chunks of these lengths. */
export async function read(decoder, tokens: number[], lengths: number[]): Promise<number[]> {
  using sequence = decoder.open([]);
  const logits: number[] = [];
  for (const wanted of lengths) {
    const end = sequence.length + wanted;
    sequence.reserve(end);
    const chunk = { sequence, tokens: tokens.slice(sequence.length, end), wanted };
    logits.push(...(await decoder.step([chunk]))[0]);
  }
  return logits;
}
