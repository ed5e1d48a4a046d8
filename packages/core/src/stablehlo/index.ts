import { constants } from 'node:buffer';
import type { Steps } from '../async/steps.js';
import { TensorportError } from '../errors.js';
import { outlineBytecode } from './bytecode-outline.js';
import { checkCallGraph } from './call-graph.js';
import { MAGIC } from './container.js';
import { outlineText } from './text-outline.js';

/**
 * A program in StableHLO, whether it came as text or as bytecode.
 * @public
 */
export interface StableHloProgram {
  /** How many devices its collectives were written for. It is 1 if it has none. */
  readonly deviceCount: number;
  /** Whether a `reduce_window` has a window of one element, and padding that only crops. */
  readonly hasCroppingWindow: boolean;
  /**
   * The program in the form that it came in, with these parameters of `@main` marked as donors. It
   * also says what compilers get wrong as they fold constants: a comparison of signed integers is
   * marked as signed, and a sum of booleans becomes `or`.
   */
  spellOut(donors: readonly number[]): Steps<Uint8Array>;
}

/**
 * Reads MLIR text, in its usual or its generic form, or bytecode, which may be a portable artifact.
 * It throws for recursion, for calls that nest too deep and for a callee with no body. Other
 * mistakes are left for a compiler to report.
 * @public
 */
export function* readStableHlo(source: string | Uint8Array): Steps<StableHloProgram> {
  const program = textOrBytecode(source);
  const outline = yield* typeof program === 'string'
    ? outlineText(program)
    : outlineBytecode(program);
  yield* checkCallGraph(outline.functions);
  const { highestDevice, declaredDevices, hasCroppingWindow } = outline;
  return {
    hasCroppingWindow,
    deviceCount: highestDevice < 0 ? 1 : Math.max(highestDevice + 1, declaredDevices),
    spellOut: (donors) => outline.spellOut(new Set(donors)),
  };
}

function textOrBytecode(source: string | Uint8Array): string | Buffer {
  if (typeof source === 'string') return source;
  const bytes = Buffer.from(source.buffer, source.byteOffset, source.length);
  if (bytes.subarray(0, MAGIC.length).equals(MAGIC)) return bytes;
  if (bytes.length > constants.MAX_STRING_LENGTH) {
    const detail = `a program's text has at most ${constants.MAX_STRING_LENGTH} bytes, but this has ${bytes.length}.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Pass it as bytecode.' });
  }
  if (!bytes.subarray(0, 64).includes(0)) return bytes.toString();
  throw new TensorportError('COMPILE_FAILED', 'the program is neither MLIR text nor bytecode.', {
    fix: "From jax.export, pass mlir_module_serialized and not serialize()'s result.",
  });
}
