import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

const IMPLEMENTED =
  /^(HostMemory|Runtime(Config|Cache)?|CudaEngine|ExecutionContext|Builder(Config)?|OptimizationProfile|NetworkDefinition|Tensor|Parser)$/;
const CLASS = /^class ([VI])(\w+)[^;{]*\{(.*?)^\};/gms;
const PURE_METHOD = /virtual\s+([^;(){}~]+?)\s*\b(\w+)(\([^;{}]*\)[\w\s]*?)\s*=\s*0;/g;

/** Writes, for each interface, a C++ class whose every method reports that it is not implemented. */
export async function generateStubs(headers: string): Promise<string> {
  const read = (name: string) => readFile(join(headers, name), 'utf8');
  const source = (await read('NvInferImpl.h')) + (await read('NvOnnxParser.h'));
  const classes = [...source.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, '').matchAll(CLASS)]
    .filter(([, , name = '']) => IMPLEMENTED.test(name))
    .map(([, prefix, name = '', body = '']) => {
      const base = prefix === 'V' ? `apiv::V${name}` : `nvonnxparser::I${name}`;
      return `struct ${name}Stubs : ${base} {\n${stubMethods(name, body)}};`;
    });
  return [
    '#include <NvOnnxParser.h>',
    'namespace tensorrt_double {',
    'using namespace nvonnxparser;',
    ...classes,
    '}\n',
  ].join('\n');
}

function stubMethods(owner: string, body: string): string {
  const stub = ([, result, name, rest]: RegExpMatchArray) =>
    `  ${result} ${name}${rest} override { return unimplemented<${result}>("I${owner}::${name}"); }\n`;
  return [...body.matchAll(PURE_METHOD)].map(stub).join('');
}
