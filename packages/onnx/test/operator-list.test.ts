import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { expect, test } from 'vitest';
import { allOperators } from '../src/ops/table.js';

const DOMAINS = new Map([...(await allOperators())].sort(([a], [b]) => a.localeCompare(b)));
const PAGE = fileURLToPath(new URL('../../../docs/operators.md', import.meta.url));
const MARKER = '<!-- `pnpm operators` writes the rest from the operator table. -->\n';

function sectionOf([domain, operators]) {
  const names = [...operators.keys()].sort().join(', ');
  const lines = names.replace(/(.{1,100})(?: |$)/g, '$1\n');
  return `\n## ${domain || 'ai.onnx'} (${operators.size})\n\n${lines}`;
}

function gapsTo({ version, kernels }) {
  const rows = [...new Set(kernels.map(([domain]) => domain))].map((domain) => {
    const names = kernels.filter(([own]) => own === domain).map(([, name]) => name);
    const lacking = names.filter((name) => !DOMAINS.get(domain)?.has(name));
    return [`\`${domain || 'ai.onnx'}\``, `${names.length}`, lacking.join(', ') || 'None'];
  });
  const heads = ['Domain', 'Its CPU operators', 'Those that tensorport lacks'];
  const widths = heads.map((head, at) =>
    Math.max(head.length, ...rows.map((row) => row[at].length)),
  );
  const lines = [heads, widths.map((width) => '-'.repeat(width)), ...rows].map(
    (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |\n`,
  );
  return `\n## Against onnxruntime ${version}\n\n${lines.join('')}`;
}

test.skipIf(await whyPythonCannotRun())(
  "the manual lists the operators in the table, and those of onnxruntime's that it lacks",
  { timeout: 600_000 },
  async () => {
    const peer = await runPython('writers', new URL('python/peer_kernels.py', import.meta.url), []);
    const [prose] = (await readFile(PAGE, 'utf8')).split(MARKER);
    const lists = gapsTo(JSON.parse(peer)) + [...DOMAINS].map(sectionOf).join('');
    await expect(prose + MARKER + lists).toMatchFileSnapshot(PAGE);
  },
);
