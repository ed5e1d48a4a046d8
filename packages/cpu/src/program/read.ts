// Checks the form that all steps share. The addon checks what is particular to each kind.

import {
  DTYPES,
  isSize,
  MAX_RANK,
  messageOf,
  type StepProgram,
  type Steps,
  TensorportError,
} from '@tensorport/core/backend';
import { parseJson } from './json.js';

/** How many steps or values are handled between two chances to pause. */
export const STEPS_PER_TURN = 256;
/** How deep the bodies of steps may nest. */
const MAX_DEPTH = 8;

type Fields = Readonly<Record<string, unknown>>;

/** A program whose every value is typed, and made before it is used. */
export interface CheckedProgram {
  readonly program: StepProgram;
  /** The targets of its `kernel` steps. */
  readonly targets: ReadonlySet<unknown>;
}

export function malformed(problem: string, cause?: unknown): TensorportError {
  return new TensorportError('COMPILE_FAILED', `the program is malformed: ${problem}.`, { cause });
}

export function* readProgram(source: string): Steps<CheckedProgram> {
  let root: unknown;
  try {
    root = yield* parseJson(source);
  } catch (cause) {
    throw cause instanceof SyntaxError ? malformed(`it is not JSON (${messageOf(cause)})`) : cause;
  }
  const { sizeCount } = fieldsOf(root, 'it');
  if (!isSize(sizeCount)) throw malformed('sizeCount must be a non-negative integer');
  const checker = new Checker(sizeCount);
  yield* checker.checkFunction(root, 0);
  const program = root as StepProgram;
  const { dtype, shape = [] } = program.parameters[0] ?? {};
  if (sizeCount > 0 && (dtype !== 'int64' || shape.length !== 1 || shape[0] !== sizeCount)) {
    throw malformed(`its first parameter must be the sizes, as int64 [${sizeCount}]`);
  }
  return { program, targets: checker.targets };
}

class Checker {
  readonly targets = new Set<unknown>();

  constructor(readonly sizeCount: number) {}

  *checkFunction(source: unknown, depth: number): Steps {
    if (depth > MAX_DEPTH) throw malformed(`its bodies nest more than ${MAX_DEPTH} deep`);
    const { parameters, steps, outputs } = fieldsOf(source, 'a body');
    let valueCount = this.#countTypes(parameters, 'parameters');
    let position = 0;
    for (const step of listOf(steps, 'steps')) {
      const name = `step ${position}`;
      const { kind, operands, results, body, target } = fieldsOf(step, name);
      if (typeof kind !== 'string') throw malformed(`the kind of ${name} must be a string`);
      checkValues(operands, valueCount, `the operands of ${name}`);
      valueCount += this.#countTypes(results, `the results of ${name}`);
      if (kind === 'kernel') this.targets.add(target);
      if (kind === 'scan') yield* this.checkFunction(body, depth + 1);
      if (++position % STEPS_PER_TURN === 0) yield;
    }
    checkValues(outputs, valueCount, 'outputs');
  }

  #countTypes(source: unknown, name: string): number {
    const types = listOf(source, name);
    if (types.every(this.#isType)) return types.length;
    throw malformed(
      `${name} must each have a dtype and a shape of at most ${MAX_RANK} sizes, which are non-negative integers or at one of the program's ${this.sizeCount}`,
    );
  }

  readonly #isType = (type: unknown): boolean => {
    const { dtype, shape } = (type ?? {}) as Fields;
    const isDType = typeof dtype === 'string' && Object.hasOwn(DTYPES, dtype);
    return isDType && Array.isArray(shape) && shape.length <= MAX_RANK && shape.every(this.#isSize);
  };

  readonly #isSize = (size: unknown): boolean => {
    if (typeof size !== 'object') return isSize(size);
    const at = (size as Fields | null)?.at;
    return isSize(at) && at < this.sizeCount;
  };
}

function checkValues(source: unknown, valueCount: number, name: string): void {
  if (listOf(source, name).every((value) => isSize(value) && value < valueCount)) return;
  throw malformed(`${name} must be among the ${valueCount} values that come before`);
}

function fieldsOf(value: unknown, name: string): Fields {
  if (typeof value === 'object' && value !== null) return value as Fields;
  throw malformed(`${name} must be an object`);
}

function listOf(value: unknown, name: string): readonly unknown[] {
  if (Array.isArray(value)) return value;
  throw malformed(`${name} must be an array`);
}
