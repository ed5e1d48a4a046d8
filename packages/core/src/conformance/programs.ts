import type { Program } from '../api.js';
import type { DType } from '../dtypes.js';
import { mlirType } from '../mlir.js';

/**
 * The programs that the suite runs, in any of the backend's formats.
 * @public
 */
export interface ConformancePrograms {
  /**
   * Takes float32 `a` and `b` of this shape, and gives `a + b` and `a - b`. `donatable` repeats
   * the compile option, for a format in which the program itself marks such inputs.
   */
  sumAndDifference(shape: readonly number[], donatable?: readonly number[]): Program;
  /** Takes one tensor of this type, and gives its values back. */
  identity(dtype: DType, shape: readonly number[]): Program;
  /**
   * Takes a count of steps as int32 or int64 `[1]`, and gives any outputs. The suite raises the count
   * until a run takes some tens of milliseconds.
   */
  readonly slow: Program;
  /** Takes float32 `[4]`, and gives an output of 4 TiB. Without it, the check of that is skipped. */
  readonly oversized?: Program;
  /** Is in one of the backend's formats, but does not compile. */
  readonly invalid: Program;
}

const HUGE = `${2 ** 19}x${2 ** 19}x4`;

function stablehlo(source: string): Program {
  return { format: 'stablehlo', source };
}

export const STABLEHLO_PROGRAMS: ConformancePrograms = {
  sumAndDifference(shape, donatable = []) {
    const type = mlirType({ dtype: 'float32', shape });
    const [a, b] = [0, 1].map((at) =>
      donatable.includes(at) ? `${type} {tf.aliasing_output = ${at} : i32}` : type,
    );
    return stablehlo(`
      func.func @main(%a: ${a}, %b: ${b}) -> (${type}, ${type}) {
        %sum = stablehlo.add %a, %b : ${type}
        %difference = stablehlo.subtract %a, %b : ${type}
        return %sum, %difference : ${type}, ${type}
      }`);
  },

  identity(dtype, shape) {
    const type = mlirType({ dtype, shape });
    return stablehlo(`func.func @main(%x: ${type}) -> ${type} { return %x : ${type} }`);
  },

  // Each step needs the one before, so no compiler can shorten the loop.
  slow: stablehlo(`
    func.func @main(%count: tensor<1xi32>) -> tensor<256xf32> {
      %steps = stablehlo.reshape %count : (tensor<1xi32>) -> tensor<i32>
      %zero = stablehlo.constant dense<0> : tensor<i32>
      %start = stablehlo.iota dim = 0 : tensor<256xf32>
      %end:2 = stablehlo.while(%step = %zero, %x = %start) : tensor<i32>, tensor<256xf32>
      cond {
        %more = stablehlo.compare LT, %step, %steps : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      } do {
        %one = stablehlo.constant dense<1> : tensor<i32>
        %next = stablehlo.add %step, %one : tensor<i32>
        %y = stablehlo.cosine %x : tensor<256xf32>
        stablehlo.return %next, %y : tensor<i32>, tensor<256xf32>
      }
      return %end#1 : tensor<256xf32>
    }`),

  oversized: stablehlo(`
    func.func @main(%x: tensor<4xf32>) -> tensor<${HUGE}xf32> {
      %y = stablehlo.broadcast_in_dim %x, dims = [2] : (tensor<4xf32>) -> tensor<${HUGE}xf32>
      return %y : tensor<${HUGE}xf32>
    }`),

  invalid: stablehlo('func.func @main() { stablehlo.no_such_operation }'),
};
