import { join } from 'node:path';
import ts from 'typescript';
import type { Page } from './pages.js';

const SCRIPT = /^(?:[cm]?[jt]sx?|javascript|typescript)\b/i;
/** Diagnostics from 7000 to 7999 ask for annotations, which JavaScript has no need of. */
const asksForAnnotation = (code: number): boolean => Math.floor(code / 1000) === 7;

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  lib: ['lib.es2023.d.ts', 'lib.esnext.disposable.d.ts'],
  module: ts.ModuleKind.NodeNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
  types: ['node'],
  strict: true,
  allowJs: true,
  checkJs: true,
  skipLibCheck: true,
  noEmit: true,
};

/** A block of JavaScript or TypeScript. */
export interface Snippet {
  readonly page: Page;
  readonly name: string;
  readonly source: string;
  readonly extension: 'mts' | 'mjs' | 'cjs';
}

export function snippetsOf(page: Page): Snippet[] {
  return page.tokens
    .filter((token) => token.type === 'code' && SCRIPT.test(token.lang ?? ''))
    .map(({ lang, text }, index) => ({
      page,
      name: `${page.name}, snippet ${index + 1}`,
      source: text,
      extension: extensionOf(lang, text),
    }));
}

function extensionOf(language: string, source: string): Snippet['extension'] {
  if (/^[cm]?t/i.test(language)) return 'mts';
  return /\brequire\(/.test(source) && !/^import /m.test(source) ? 'cjs' : 'mjs';
}

/** Checks all the snippets in one program, each as a module beside its page, and lists the errors. */
export function typeErrors(snippets: readonly Snippet[]): string[] {
  const files = new Map(
    snippets.map((snippet, index) => [
      `${snippet.page.path}-${index}.${snippet.extension}`,
      snippet,
    ]),
  );
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (path) => files.get(path)?.source ?? ts.sys.readFile(path);
  const givens = join(import.meta.dirname, 'givens.d.ts');
  const program = ts.createProgram([givens, ...files.keys()], OPTIONS, host);

  return [...files].flatMap(([path, { name, extension }]) => {
    const file = program.getSourceFile(path);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
      .filter(({ code }) => extension === 'mts' || !asksForAnnotation(code))
      .map(({ start, messageText }) => {
        const { line } = file.getLineAndCharacterOfPosition(start);
        return `${name}, line ${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
      });
  });
}
