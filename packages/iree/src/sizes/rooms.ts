// A tie may go unnoticed. So an input is also followed by zeros, as if its sizes were the largest in
// the run.

import type { TensorSpec } from '@tensorport/core';
import { byteLengthOf, elementCount, type TensorType } from '@tensorport/core/backend';

/** The zeros are never touched by a valid run, so they cost addresses and not memory. */
const MAX_ROOM_BYTES = 2 ** 30;

/** Whether a run could have two dynamic sizes that differ. */
export function needsRooms(specs: readonly TensorSpec[]): boolean {
  const names = specs.flatMap(({ shape }) => shape.filter((size) => typeof size === 'string'));
  return new Set(names).size > 1;
}

/** How many bytes a function may read from the start of each input. */
export function roomsFor(specs: readonly TensorSpec[], inputs: readonly TensorType[]): number[] {
  const isDynamic = (position: number, axis: number) =>
    typeof specs[position]?.shape[axis] === 'string';
  const largest = Math.max(
    ...inputs.flatMap(({ shape }, position) =>
      shape.filter((_, axis) => isDynamic(position, axis)),
    ),
  );
  return inputs.map(({ dtype, shape }, position) => {
    const widest = shape.map((size, axis) => (isDynamic(position, axis) ? largest : size));
    return Math.min(byteLengthOf(dtype, elementCount(widest)), MAX_ROOM_BYTES);
  });
}
