import { operationOn } from './generic-form.js';

/**
 * StableHLO's operations that IREE computes into new memory. It runs `dynamic_update_slice`,
 * `scatter`, `sort` and `fft` in place, and a loop may do the same to its state.
 */
const READ_ONLY = new Set(
  `abs add and atan2 batch_norm_inference bitcast_convert broadcast broadcast_in_dim cbrt ceil clamp
  compare complex concatenate constant convert convolution cosine count_leading_zeros divide dot
  dot_general dynamic_broadcast_in_dim dynamic_iota dynamic_reshape dynamic_slice exponential
  exponential_minus_one floor gather get_dimension_size imag iota is_finite log log_plus_one logistic
  maximum minimum multiply negate not optimization_barrier or pad popcnt power real reduce
  reduce_precision reduce_window remainder reshape return reverse round_nearest_afz
  round_nearest_even rsqrt select shift_left shift_right_arithmetic shift_right_logical sign sine
  slice sqrt subtract tan tanh transpose xor`
    .split(/\s+/)
    .map((name) => `stablehlo.${name}`),
);

const STRUCTURE =
  /^(?:builtin\.module|func\.\w+|shape\.\w+|arith\.\w+|tensor\.(?:cast|dim|from_elements))$/;

/** False only if every operation of the program is known to leave its operands as they are. */
export function mayWriteInputs(lines: readonly string[]): boolean {
  return lines.some((line) => {
    const name = operationOn(line)?.name;
    return name !== undefined && !READ_ONLY.has(name) && !STRUCTURE.test(name);
  });
}
