// A module that esbuild has written, as a script and a module that only loads it. V8 can take code that
// it has compiled earlier for a script, but Node has no way to give it any for a module.

import { basename } from 'node:path';

// esbuild starts each of these on a line of its own, and writes them in no other form.
const IMPORT = /^import (?:(?:(\{[^}]*\})|\* as ([\w$]+)) from )?"([^"]+)";$/gm;
const EXPORT = /^export \{([^}]*)\};$/m;
const LATE_IMPORT = /(?<![\w$.])import\((?:"([^"]+)")?/g;
const LINKER = '$linker';

/** The modules that a text names: those that it needs at once, and those that it may ask for later. */
export function importsOf(text: string): { early: string[]; late: string[] } {
  const specifiers = (pattern: RegExp): string[] => [
    ...new Set([...text.matchAll(pattern)].flatMap((match) => match.at(-1) ?? [])),
  ];
  return { early: specifiers(IMPORT), late: specifiers(LATE_IMPORT) };
}

/** CommonJS that exports a `ModuleBody`. Statements keep their lines, so the source map stays true. */
export function scriptOf(text: string): string {
  const body = text
    .replace(IMPORT, (_, names: string | undefined, whole: string | undefined, specifier) => {
      const target = names?.replaceAll(' as ', ': ') ?? whole;
      return `${target ? `var ${target} = ` : ''}${LINKER}.require("${specifier}");`;
    })
    .replace(
      EXPORT,
      (_, names: string) => `return {${names.replace(/(\S+) as ([\w$]+)/g, '$2: $1')}};`,
    )
    .replace(LATE_IMPORT, `${LINKER}.$&`)
    .replaceAll('import.meta.url', `${LINKER}.url`);
  // With no code, V8 reads a function in parentheses once, and any other twice.
  return `module.exports = (function (${LINKER}) { "use strict"; ${body}\nreturn {}; });\n`;
}

/** What takes the place of the module. It has the same exports, and `files` lie beside it. */
export function doorOf(text: string, files: readonly string[]): string {
  const names = EXPORT.exec(text)?.[1]?.match(/[\w$]+(?=,|\s*$)/g) ?? [];
  const { early, late } = importsOf(text);
  const needs = [
    ...files.map((path) => `new URL("./${basename(path)}", import.meta.url)`),
    ...[...early, ...late].map((specifier) => `import("${specifier}")`),
  ];
  return `import { load } from "@tensorport/core/loader";
const { ${names.map((name, at) => `${name}: $${at}`).join(', ')} } = load(import.meta.url);
export { ${names.map((name, at) => `$${at} as ${name}`).join(', ')} };
// It is never called. A tool that ships only the files that it sees imported finds them here.
() => { ${needs.join('; ')} };
`;
}
