import { expect, test } from 'vitest';
import { drawChart } from '../src/chart.js';

const time = (name, ratio, more = {}) => ({
  name,
  ratio,
  unit: 'ms',
  goal: { of: 'ratio', atMost: 1 },
  ...more,
});

test('bars are in proportion, and only times against the peer get one', () => {
  const results = [
    time('a < b & c', 0.5),
    time('slower', 2),
    time('memory', 1, { unit: 'MB' }),
    time('Python', 1, { peerName: 'JAX' }),
  ];
  const svg = drawChart({ cpu: 'A CPU', cores: 2, peer: 'the peer', results });
  const widths = [...svg.matchAll(/<rect [^>]*width="(\d+)"/g)].map(([, width]) => Number(width));
  expect(widths).toEqual([widths[0], 4 * widths[0]]);
  expect(svg).toContain('>a &lt; b &amp; c<');
});
