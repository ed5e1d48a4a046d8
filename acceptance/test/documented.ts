import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout } from './app.js';

/** The arguments that make bash run the first commands under a heading of a page. */
export function documented(heading: string, path = 'docs/installing.md'): string[] {
  const page = readFileSync(join(checkout, path), 'utf8');
  const [, commands] = new RegExp(`# ${heading}\\n.*?\`\`\`sh\\n(.*?)\`\`\``, 's').exec(page) ?? [];
  if (!commands) throw new Error(`${path} has no commands under "${heading}".`);
  return ['-ec', commands];
}
