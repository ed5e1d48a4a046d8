import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { pages, readPage, root } from './pages.js';
import { snippetsOf, typeErrors } from './type-check.js';

const snippets = pages.flatMap(snippetsOf);

test('every block names its language, so that no script escapes the checks', () => {
  const isUnnamed = ({ type, lang }) => type === 'code' && !lang;
  expect(pages.filter(({ tokens }) => tokens.some(isUnnamed)).map(({ name }) => name)).toEqual([]);
});

test('every snippet type-checks', { timeout: 120_000 }, () => {
  // These prove that the givens have their types, and that JavaScript is checked too.
  const wrong = '```ts\nmodel.fly();\n```\n\n- ```js\n  client.fly();\n  ```';
  const controls = snippetsOf(readPage(join(root, 'control.md'), wrong));
  expect(typeErrors([...controls, ...snippets])).toEqual([
    expect.stringMatching(/^control.md, snippet 1, line 1: .*'fly'.*'Model</),
    expect.stringMatching(/^control.md, snippet 2, line 1: .*'fly'.*'Client'/),
  ]);
});

const promisesOf = ({ source }) =>
  [...source.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map((match) => match[1]);
const runnable = snippets.filter(
  (snippet) => snippet.extension !== 'mts' && promisesOf(snippet).length > 0,
);

test.for(runnable.map((snippet) => [snippet.name, snippet]))(
  '%s prints what it says',
  { timeout: 300_000 },
  ([, snippet]) => {
    const type = snippet.extension === 'cjs' ? 'commonjs' : 'module';
    const printed = execFileSync(process.execPath, [`--input-type=${type}`], {
      input: snippet.source,
      cwd: dirname(snippet.page.path),
      env: { ...process.env, FORCE_COLOR: '0' },
      encoding: 'utf8',
    });
    expect(printed.trimEnd().split('\n')).toEqual(promisesOf(snippet));
  },
);
