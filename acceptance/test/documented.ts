import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout } from './app.js';

/** The arguments that make bash run the first commands under a heading of docs/installing.md. */
export function documented(heading: string): string[] {
  const page = readFileSync(join(checkout, 'docs/installing.md'), 'utf8');
  const [, commands] = new RegExp(`# ${heading}\\n.*?\`\`\`sh\\n(.*?)\`\`\``, 's').exec(page) ?? [];
  if (!commands) throw new Error(`docs/installing.md has no commands under "${heading}".`);
  return ['-ec', commands];
}
