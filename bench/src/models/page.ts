/** Capitals as strokes from their top left corners, since a machine may have no font. */
const STROKES: Readonly<Record<string, string>> = {
  E: 'm16 0h-16v26h16m-16-13h13',
  F: 'm16 0h-16v26m0-13h13',
  H: 'v26m16-26v26m-16-13h16',
  L: 'v26h16',
  N: 'm0 26v-26l16 26v-26',
  T: 'h18m-9 0v26',
  V: 'l9 26l9-26',
};

const LINES = ['THE ELEVENTH LEVEL', 'LET THEN FELL', 'TEN FLEET', 'EVEN THE TENTH EVENT', 'LEFT'];

const letters = LINES.flatMap((line, row) =>
  Array.from(line, (letter, at) => `M${40 + 26 * at} ${50 + 80 * row}${STROKES[letter] ?? ''}`),
);

/** Five lines of text, as an SVG of 640 × 480. */
export const PAGE = `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="480">
  <rect width="640" height="480" fill="white"/>
  <path d="${letters.join(' ')}" fill="none" stroke="black" stroke-width="3.5"/>
</svg>`;
