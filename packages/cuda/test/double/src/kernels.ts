import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Binding } from './binding.js';

/** What `compileKernel` publishes on the channel `tensorport:kernel`. */
export interface CompiledKernel {
  readonly source: string;
  readonly ptx: string | Uint8Array;
  readonly cubin?: Uint8Array | undefined;
  /** NVRTC's options. The macros that they define apply on the host too. */
  readonly flags?: readonly string[] | undefined;
}

/** Leaves a kernel's source where the double of any process finds it by either image. */
export function saveSource(kernel: CompiledKernel, folder: string, binding: Binding): void {
  for (const image of [kernel.ptx, kernel.cubin]) {
    if (!image?.length) continue;
    const key = binding.imageKey(Buffer.concat([Buffer.from(image), Buffer.of(0)]));
    const path = join(folder, `${key}.cc`);
    if (existsSync(path)) continue;
    const partial = `${path}.${randomUUID()}`;
    writeFileSync(partial, hostSource(kernel));
    renameSync(partial, path);
  }
}

function hostSource({ source, ptx, flags = [] }: CompiledKernel): string {
  const text = Buffer.from(ptx).toString();
  const architecture = Number(/^\.target sm_(\d+)/m.exec(text)?.[1]);
  const names = text.match(/(?<=\.entry\s+)[\w$]+/g) ?? [];
  const entries = names.map((name) => `cuda_double::Describe<${pointerTo(name)}>::as("${name}")`);
  return [
    '#include "entries.h"',
    '#include "prelude.h"',
    `#define __CUDA_ARCH__ ${architecture * 10}`,
    ...flags.flatMap(macroOf),
    '#line 1 "kernel.cu"',
    rewriteSharedMemory(source),
    `CUDA_DOUBLE_PROGRAM(${architecture}, ${[...entries, '{}'].join(', ')})\n`,
  ].join('\n');
}

function macroOf(option: string): string[] {
  const [, name, value = '1'] = /^(?:-D|--define-macro=)\s*([^=]+)(?:=(.*))?$/s.exec(option) ?? [];
  return name ? [`#define ${name} ${value}`] : [];
}

/** The prelude defines `__shared__` as `static`, which suits neither of these forms. */
function rewriteSharedMemory(source: string): string {
  return source
    .replace(/\bstatic\s+__shared__/g, '__shared__')
    .replace(
      /\bextern\s+__shared__\s+(?:__align__\(.*?\)\s+)?([^;]+?)\s*\b(\w+)\s*\[\s*\]/g,
      '$1* const $2 = ($1*)cuda_double_dynamic_shared',
    );
}

/** A mangled name holds the parameters, which pick one overload or instance. */
function pointerTo(symbol: string): string {
  if (!symbol.startsWith('_Z')) return `&${symbol}`;
  const declaration = execFileSync('c++filt', [symbol], { encoding: 'utf8' }).trim();
  const [, name, parameters] = /^(?:void )?(.*)(\([^()]*\))$/.exec(declaration) ?? [];
  return `static_cast<void (*)${parameters}>(&${name})`;
}
