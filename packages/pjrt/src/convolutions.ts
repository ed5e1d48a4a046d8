// XLA's convolution on a CPU takes negative padding for an offset, and so reads into the next row.
// This moves such padding into a `pad` and a `slice` before it.

import { type Correction, INSTRUCTION, idOf, type Site } from './corrections.js';
import { SHAPE } from './hlo.js';
import { Message } from './protobuf.js';

// Field numbers in XLA's hlo.proto and xla_data.proto.
const AXES = { inputSpatial: 11 } as const;
/** Both a window and a padding are lists of these. */
const DIMENSIONS = 1;
const WINDOW = { low: 3, high: 4, inputDilation: 6 } as const;
const PADDING = { low: 1, high: 2, interior: 3 } as const;
const RANGE = { start: 1, limit: 2, stride: 3 } as const;

export const NEGATIVE_PADDING: Correction = {
  opcode: 'convolution',
  isFaulty: (convolution) => windowOf(convolution).some(crops),
  replace: split,
};

function windowOf(convolution: Message): Message[] {
  return convolution.message(INSTRUCTION.window).messages(DIMENSIONS);
}

function crops(dimension: Message): boolean {
  return dimension.number(WINDOW.low) < 0 || dimension.number(WINDOW.high) < 0;
}

function split(convolution: Message, site: Site): Message {
  const input = site.operand(0);
  const shape = input.message(INSTRUCTION.shape);
  const { axes, window } = movePadding(convolution, shape.numbers(SHAPE.dimensions));

  const zero = site.scalar(0, shape.number(SHAPE.elementType));
  const sized = (size: (axis: Axis) => number): Message =>
    shape.with({ [SHAPE.dimensions]: axes.map(size) });
  const pad = site.add(
    'pad',
    sized(({ padded }) => padded),
    [input, zero],
    {
      [INSTRUCTION.padding]: new Message().with({
        [DIMENSIONS]: axes.map(({ padding }) => padding),
      }),
    },
  );
  const slice = site.add(
    'slice',
    sized(({ start, limit }) => limit - start),
    [pad],
    {
      [INSTRUCTION.ranges]: axes.map(({ start, limit }) =>
        new Message().with({ [RANGE.start]: start, [RANGE.limit]: limit, [RANGE.stride]: 1 }),
      ),
    },
  );
  return convolution.with({
    [INSTRUCTION.window]: new Message().with({ [DIMENSIONS]: window }),
    [INSTRUCTION.operands]: convolution.numbers(INSTRUCTION.operands).with(0, idOf(slice)),
  });
}

/** What happens to one axis of the input: it is padded to a size, of which a range is kept. */
interface Axis {
  readonly padding: Message;
  readonly padded: number;
  readonly start: number;
  readonly limit: number;
}

/** On each axis that is cropped, the `pad` also takes the dilation, which comes before padding. */
function movePadding(
  convolution: Message,
  sizes: readonly number[],
): { axes: Axis[]; window: Message[] } {
  const spatial = convolution.message(INSTRUCTION.axes).numbers(AXES.inputSpatial);
  const axes = sizes.map((size) => axisOf(size, 0, 0, 0));
  const window = windowOf(convolution).map((dimension, at) => {
    if (!crops(dimension)) return dimension;
    const axis = spatial[at] as number;
    const [low, high] = [dimension.number(WINDOW.low), dimension.number(WINDOW.high)];
    const interior = dimension.number(WINDOW.inputDilation) - 1;
    axes[axis] = axisOf(sizes[axis] as number, low, high, interior);
    return dimension.with({ [WINDOW.low]: 0, [WINDOW.high]: 0, [WINDOW.inputDilation]: 1 });
  });
  return { axes, window };
}

function axisOf(size: number, low: number, high: number, interior: number): Axis {
  const [before, after] = [Math.max(low, 0), Math.max(high, 0)];
  const padding = new Message().with({
    [PADDING.low]: before,
    [PADDING.high]: after,
    [PADDING.interior]: interior,
  });
  const padded = before + size + Math.max(size - 1, 0) * interior + after;
  return { padding, padded, start: before - low, limit: padded - (after - high) };
}
