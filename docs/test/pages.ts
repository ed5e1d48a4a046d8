import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { listFiles } from '@tensorport/tooling';
import { marked, type Token } from 'marked';

export const root = join(import.meta.dirname, '../..');

/** A Markdown file, with its tokens at every depth in the order of the text. */
export interface Page {
  readonly path: string;
  readonly name: string;
  readonly tokens: readonly Token[];
}

export function readPage(path: string, text = readFileSync(path, 'utf8')): Page {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(text), (token) => void tokens.push(token));
  return { path, name: relative(root, path), tokens };
}

/** Every page in the repository, except the API reports, which are the compiler's own output. */
export const pages: readonly Page[] = (await listFiles(root, ['**/*.md']))
  .filter((path) => !path.endsWith('.api.md'))
  .map((path) => readPage(path));
