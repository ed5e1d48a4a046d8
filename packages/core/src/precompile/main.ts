// The last step of a package's build: `node main.js [--rare PREFIX]... MODULE...` precompiles the modules.
// One whose name starts with a rare prefix gets no code, which is twice the size of its text.

import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { doorOf, importsOf, scriptOf } from './convert.js';
import { codeFile, pathsOf, wrap } from './script.js';

/** Only Node's loader can give these: other people's packages, and modules that stay as they are. */
function needsNode(path: string, texts: ReadonlyMap<string, string>): boolean {
  const { early, late } = importsOf(texts.get(path) as string);
  const isRelative = (specifier: string): boolean => specifier.startsWith('.');
  const isAtHand = (specifier: string): boolean =>
    isRelative(specifier)
      ? texts.has(resolve(dirname(path), specifier))
      : /^(node:|@tensorport\/)/.test(specifier);
  return !early.every(isAtHand) || !late.every(isRelative);
}

/** The texts of those modules that can be scripts, by their paths. */
function convertible(paths: readonly string[]): Map<string, string> {
  const texts = new Map(paths.map((path) => [resolve(path), readFileSync(path, 'utf8')]));
  for (let size = -1; size !== texts.size; ) {
    size = texts.size;
    for (const path of texts.keys()) if (needsNode(path, texts)) texts.delete(path);
  }
  return texts;
}

/** V8 would otherwise leave each function until its first call. Stack traces show `filename`. */
function compileWhole(source: Buffer, filename: string): Buffer {
  setFlagsFromString('--no-lazy');
  const script = new Script(wrap(source), { filename });
  // The code is marked with the flags, which must be those of the process that loads it.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rare: { type: 'string', multiple: true, default: [] } },
});
for (const [path, text] of convertible(positionals)) {
  const { script, code } = pathsOf(path);
  const source = Buffer.from(scriptOf(text));
  const isRare = values.rare.some((prefix) => basename(path).startsWith(prefix));
  writeFileSync(script, source);
  if (!isRare) writeFileSync(code, codeFile(compileWhole(source, relative('..', script)), source));
  writeFileSync(path, doorOf(text, isRare ? [script] : [script, code]));
}
