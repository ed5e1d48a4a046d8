import { existsSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import Slugger from 'github-slugger';
import { expect, test } from 'vitest';
import { type Page, pages } from './pages.js';

function anchorsOf({ tokens }: Page): string[] {
  const slugger = new Slugger();
  return tokens.filter(({ type }) => type === 'heading').map(({ text }) => slugger.slug(text));
}

function isBroken(href: string, from: Page): boolean {
  const url = new URL(href, pathToFileURL(from.path));
  if (url.protocol !== 'file:') return false;
  const path = fileURLToPath(url);
  const target = pages.find((page) => page.path === path);
  if (!target || !url.hash) return !existsSync(path);
  return !anchorsOf(target).includes(decodeURIComponent(url.hash.slice(1)));
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const broken = pages.flatMap((page) =>
    page.tokens
      .filter(({ type, href }) => (type === 'link' || type === 'image') && isBroken(href, page))
      .map(({ href }) => `${page.name}: ${href}`),
  );
  expect(broken).toEqual([]);
});
