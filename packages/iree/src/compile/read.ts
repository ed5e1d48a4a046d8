import { constants } from 'node:buffer';
import { TensorportError } from '@tensorport/core/backend';
import { featuresOf } from './features.js';
import { type Invocation, runCompiler } from './process.js';

/**
 * The compiler cannot stop between reading StableHLO and lowering it, but it can dump the program
 * before a pass. The first of these sees it as it came. By the second, portable artifacts are
 * decoded, CHLO is expanded and constants are folded.
 */
const DUMPING = [
  '--compile-to=preprocessing',
  '--mlir-print-ir-before=iree-check-vhlostablehlo-mix-usage',
  '--mlir-print-ir-before=iree-stablehlo-preprocessing-flatten-scf-tuples',
  '--mlir-print-ir-tree-dir=dumps',
  '--mlir-print-op-generic',
];

const BOOLEAN_ADDITION =
  /^( *%\w+ = "(?:stablehlo\.|vhlo\.|chlo\.broadcast_))add(.*(?:[<x]i1|!vhlo\.bool_v1)>)$/gm;

/** Gives a program in MLIR's generic form, and the features of the CPU that the flags select. */
export async function readProgram(
  invocation: Invocation,
): Promise<{ lines: string[]; features: string[] }> {
  const flags = [...invocation.flags, ...DUMPING];
  const { output, dumps } = await runCompiler({ ...invocation, flags });
  const [original, expanded] = dumps;
  if (original === undefined || expanded === undefined) {
    const detail = "IREE's compiler did not read the program as StableHLO.";
    throw new TensorportError('COMPILE_FAILED', detail);
  }
  // IREE adds booleans as `xor`, even as it folds constants, so the fix goes into the original.
  const corrected = original.replace(BOOLEAN_ADDITION, '$1or$2');
  if (corrected !== original) return readProgram({ ...invocation, input: corrected });
  return {
    lines: expanded.split('\n'),
    features: featuresOf(output.toString('latin1', 0, constants.MAX_STRING_LENGTH)),
  };
}
