import type { Report } from './report.js';
import type { Result } from './statistics.js';

const WIDTH = 720;
const BARS = { left: 290, width: 380, height: 14 } as const;
const ROW_HEIGHT = 24;
const HEAD_HEIGHT = 52;
const FOOT_HEIGHT = 30;

// An image cannot know the page's theme, so both colours are about as far from white as from black.
const TEXT = '#747c86';
const BAR = '#2f81f7';

/** A bar for each time that has a goal against onnxruntime-node, as an SVG with no background. */
export function drawChart({ cpu, cores, peer, results }: Report): string {
  const rows = results.filter(
    ({ unit, goal, peerName }) => unit === 'ms' && goal?.of === 'ratio' && !peerName,
  );
  const scale = BARS.width / Math.max(1, ...rows.map(({ ratio = 0 }) => ratio));
  const peerX = Math.round(BARS.left + scale);
  const bottom = HEAD_HEIGHT + rows.length * ROW_HEIGHT;
  const height = bottom + FOOT_HEIGHT;
  const title = `Time, as a share of that of ${peer}. Shorter is faster.`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="${TEXT}">`,
    `<title>${escaped(title)}</title>`,
    text(title, 0, 16, 'font-weight="600"'),
    text('onnxruntime-node', peerX, HEAD_HEIGHT - 10, 'text-anchor="middle" font-size="11"'),
    `<path d="M${peerX} ${HEAD_HEIGHT - 5}V${bottom}" stroke="${TEXT}" stroke-dasharray="3 3"/>`,
    ...rows.flatMap((row, at) => drawRow(row, HEAD_HEIGHT + at * ROW_HEIGHT, scale)),
    text(`${cpu}, ${cores} cores`, 0, height - 8, 'font-size="11"'),
    '</svg>\n',
  ].join('\n');
}

function drawRow({ name, ratio = 0 }: Result, top: number, scale: number): string[] {
  const baseline = top + BARS.height - 2;
  return [
    text(name, BARS.left - 10, baseline, 'text-anchor="end"'),
    `<rect x="${BARS.left}" y="${top}" width="${Math.round(ratio * scale)}" height="${BARS.height}" rx="2" fill="${BAR}"/>`,
    text(ratio.toFixed(2), WIDTH - 4, baseline, 'text-anchor="end" font-weight="600"'),
  ];
}

function text(content: string, x: number, y: number, attributes: string): string {
  return `<text x="${x}" y="${y}" ${attributes}>${escaped(content)}</text>`;
}

function escaped(content: string): string {
  return content.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}
