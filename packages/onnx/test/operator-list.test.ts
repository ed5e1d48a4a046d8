import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { DOMAINS } from '../src/ops/table.js';

const PAGE = fileURLToPath(new URL('../../../docs/operators.md', import.meta.url));
const MARKER = '<!-- `pnpm operators` writes the rest from the operator table. -->\n';

function sectionOf([domain, operators]) {
  const names = [...operators.keys()].sort().join(', ');
  const lines = names.replace(/(.{1,100})(?: |$)/g, '$1\n');
  return `\n## ${domain || 'ai.onnx'} (${operators.size})\n\n${lines}`;
}

test('the manual lists the operators in the table', async () => {
  const [prose] = (await readFile(PAGE, 'utf8')).split(MARKER);
  await expect(prose + MARKER + [...DOMAINS].map(sectionOf).join('')).toMatchFileSnapshot(PAGE);
});
