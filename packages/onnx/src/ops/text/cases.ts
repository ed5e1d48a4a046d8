// C changes the case of one character at a time, into one character, whatever stands around it.

type Change = (text: string) => string;

export function casesIn(locale: string): Record<'NONE' | 'LOWER' | 'UPPER', Change> {
  const isAsciiOnly = locale === 'C' || locale === 'POSIX';
  const language = /^(tr|az)(?![a-z])/.exec(locale)?.[0] ?? 'en';
  // Alone of all letters, this one has a longer lower case than C gives it.
  const lower: Change = (text) => (text === 'İ' ? 'i' : text.toLocaleLowerCase(language));
  const upper: Change = (text) => text.toLocaleUpperCase(language);
  return {
    NONE: (text) => text,
    LOWER: byLetter(isAsciiOnly ? /[A-Z]/g : /\p{Changes_When_Lowercased}/gu, lower),
    UPPER: byLetter(isAsciiOnly ? /[a-z]/g : /\p{Changes_When_Uppercased}/gu, upper),
  };
}

function byLetter(letters: RegExp, change: Change): Change {
  // A change in a locale takes a microsecond, and Unicode has only a few thousand letters with a case.
  const known = new Map<string, string>();
  const changeLetter: Change = (letter) => {
    if (!known.has(letter)) known.set(letter, change(letter));
    const changed = known.get(letter) as string;
    return changed.length === letter.length ? changed : letter;
  };
  return (text) => (/\P{ASCII}/u.test(text) ? text.replace(letters, changeLetter) : change(text));
}
