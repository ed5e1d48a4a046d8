import type { Random } from '../random.js';

const MAX_LENGTH = 200_000;

/** Changes, drops or repeats tokens. Long runs show up a pattern that backtracks. */
export function mutateText(sample: string, random: Random): string {
  let tokens: string[] = sample.match(/\d+|[a-z_]+|./gis) ?? [];
  const replace = (count: number, by: (old: string) => string): void => {
    const at = random.below(tokens.length);
    tokens = tokens.toSpliced(at, count, by(tokens.slice(at, at + count).join('')));
  };
  const renumber = (): void => {
    const at = random.pick([...tokens.keys()].filter((at) => /^\d/.test(tokens[at] ?? '')));
    tokens[at ?? 0] = String(random.integer());
  };
  const repeat = (old: string): string =>
    old.repeat(Math.min(random.pick([2, 70, 5000]), MAX_LENGTH / (old.length + 1)));
  random.apply([
    renumber,
    () => replace(1, () => random.pick(tokens) ?? ''),
    () => replace(1, () => random.name()),
    () => replace(1 + random.below(6), () => ''),
    () => replace(1 + random.below(6), repeat),
    () => replace(Infinity, () => ''),
  ]);
  return tokens.join('');
}
