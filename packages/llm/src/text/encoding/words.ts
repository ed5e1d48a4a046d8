// Cuts a text into words, one at a time, so that a text past its limit is not cut to its end.

import type { WordStep } from './definition.js';

export type Library = typeof import('./library.js');

/** `isFirst` says that nothing comes before the text, not even a token. */
export type Cutter = (
  text: string,
  isFirst: boolean,
  take: (word: string, isFirst: boolean) => void,
) => void;

type Split = Extract<WordStep, { kind: 'split' }>;
type Mark = Extract<WordStep, { kind: 'mark' }>;

export function cutterOf(steps: readonly WordStep[], library: Library | undefined): Cutter {
  return steps
    .map((step) => stepCutter(step, library))
    .reduceRight<Cutter>(
      (rest, cut) => (text, isFirst, take) =>
        cut(text, isFirst, (word, is) => rest(word, is, take)),
      (text, isFirst, take) => take(text, isFirst),
    );
}

function stepCutter(step: WordStep, library: Library | undefined): Cutter {
  if (step.kind === 'split') return splitter(step);
  if (step.kind === 'mark') return marker(step);
  const cut = (library as Library).preTokenizerOf(step.config);
  return (text, isFirst, take) => {
    for (const [index, word] of cut(text).entries()) take(word, isFirst && index === 0);
  };
}

function marker({ mark, prefix }: Mark): Cutter {
  return (text, isFirst, take) => {
    const marked = text.split(' ').join(mark);
    const isWanted = prefix === 'each' || (prefix === 'first' && isFirst);
    const adds = prefix === 'regardless' || (isWanted && !marked.startsWith(mark));
    take(adds ? mark + marked : marked, isFirst);
  };
}

/** Whether a word ends between two runs, by whether each is a match. */
const BREAKS: Readonly<Record<Split['behavior'], (last: boolean, next: boolean) => boolean>> = {
  Isolated: () => true,
  Removed: () => true,
  MergedWithPrevious: (last, next) => last || !next,
  MergedWithNext: (last, next) => !last || next,
  Contiguous: (last, next) => last !== next,
};

function splitter({ pattern, behavior, invert = false }: Split): Cutter {
  const expression = new RegExp(pattern, 'gu');
  const breaks = BREAKS[behavior];
  return (text, isFirst, take) => {
    let [start, end, last] = [0, 0, false];
    const endWord = (): void => {
      const isRemoved = behavior === 'Removed' && last;
      if (end > start && !isRemoved) take(text.slice(start, end), isFirst && start === 0);
      start = end;
    };
    const addRun = (runEnd: number, isMatch: boolean): void => {
      if (breaks(last, isMatch)) endWord();
      end = runEnd;
      last = isMatch;
    };
    expression.lastIndex = 0;
    for (let match = expression.exec(text); match; match = expression.exec(text)) {
      if (match.index > end) addRun(match.index, invert);
      addRun(expression.lastIndex, !invert);
      if (match[0] === '') expression.lastIndex += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
    }
    if (text.length > end) addRun(text.length, invert);
    endWord();
  };
}
