// What the build and the loader agree on: the files of a precompiled module, and their contents.

/** What a script has in the place of `import` and `import.meta`. */
export interface Linker {
  readonly url: string;
  require(specifier: string): object;
  import(specifier: string): Promise<object>;
}

/** What a script exports. It runs the module's statements, and gives the module's exports. */
export type ModuleBody = (linker: Linker) => object;

const { crc32 } = process.getBuiltinModule('node:zlib');

const RUNTIME = `${process.version} ${process.versions.v8} ${process.platform} ${process.arch}`;
const SUM_BYTES = 4;

/** Where the script of the module at `path` lies, and V8's code for that. */
export function pathsOf(path: string): { script: string; code: string } {
  const stem = path.replace(/\.js$/, '');
  return { script: `${stem}.script.cjs`, code: `${stem}.script.bin` };
}

/** The script as a function of its `module`, which gives its body. It keeps its lines. */
export function wrap(source: Buffer): string {
  return `(function (module) {${source.toString()}\nreturn module.exports; })`;
}

/** The file that holds V8's code for a script. */
export function codeFile(code: Buffer, source: Buffer): Buffer {
  const sum = Buffer.alloc(SUM_BYTES);
  sum.writeUInt32LE(sumOf(code, source));
  return Buffer.concat([code, sum]);
}

/** The code in such a file, unless it is damaged, or was made of another text or by another Node. */
export function codeIn(file: Buffer, source: Buffer): Buffer | undefined {
  if (file.length <= SUM_BYTES) return undefined;
  const code = file.subarray(0, -SUM_BYTES);
  return file.readUInt32LE(code.length) === sumOf(code, source) ? code : undefined;
}

/** V8 compares only its version, its flags and the text's length, and trusts the code. */
function sumOf(code: Buffer, source: Buffer): number {
  return crc32(code, crc32(source, crc32(RUNTIME)));
}
