import { InvalidArgumentError, Option } from 'commander';
import { parseShapes, type StatedShapes } from './shapes.js';

const DECIMAL = /^(\d+|\d*\.\d+)$/;
const SHAPES_EXAMPLE = 'such as input_ids=1x128 or batch=1,sequence=128';

/** Parses an option that may be given several times into a list. */
export function repeated<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

export function integerUpTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be an integer from 1 to ${most}.`);
  };
}

export function decimal(text: string): number {
  if (DECIMAL.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0 up, such as 1 or 0.5.');
}

export function seconds(text: string): number {
  if (DECIMAL.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a number of seconds, such as 2 or 0.5.');
}

/** Adds `KEY=VALUE` to the earlier ones. */
export function setting(text: string, earlier: object = {}): object {
  const [, key, value] = /^(\w+)=(.+)$/.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError('It must be KEY=VALUE, such as cpu=x86-64-v3.');
  return { ...earlier, [key]: value };
}

export function backendOption(): Option {
  return new Option(
    '-b, --backend <name>',
    "cpu, tensorrt, pjrt, iree, or a backend's package (default: the first that is installed)",
  );
}

export function threadsOption(): Option {
  return new Option('--threads <count>', 'threads for a run on the CPU').argParser(
    integerUpTo(1024),
  );
}

export function precisionOption(): Option {
  return new Option('--precision <dtype>', 'what float32 layers may round to').choices([
    'float32',
    'bfloat16',
  ]);
}

export function allowSavedOption(): Option {
  return new Option(
    '--allow-saved',
    'run a saved model, which may hold machine code, whatever its name',
  );
}

export function inputOption(): Option {
  return new Option(
    '-i, --input <[name=]file>',
    '.npy, safetensors or JSON, or - for standard input (repeatable)',
  ).argParser(repeated(String));
}

/** All that it is given make one set of shapes. */
export function shapesOption(purpose: string): Option {
  return new Option('-s, --shapes <shapes>', `${purpose}, ${SHAPES_EXAMPLE}`).argParser(
    (text, earlier: StatedShapes = new Map()) => new Map([...earlier, ...parseShapes(text)]),
  );
}
