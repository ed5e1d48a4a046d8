// XLA's convolution on a CPU takes negative padding for an offset, and so reads into the next row.
// This moves such padding into a `pad` and a `slice` before it. It works on the optimized module, which shows
// every such convolution: whatever form the program had, and also if XLA itself made it.

import type { Steps } from '@tensorport/core/backend';
import { MODULE, MODULE_WITH_CONFIG, SHAPE } from './hlo.js';
import { Message } from './protobuf.js';

// Field numbers in XLA's hlo.proto and xla_data.proto.
const COMPUTATION = { instructions: 2 } as const;
const INSTRUCTION = {
  name: 1,
  opcode: 2,
  shape: 3,
  literal: 8,
  window: 15,
  axes: 16,
  ranges: 17,
  padding: 21,
  id: 35,
  operands: 36,
} as const;
const AXES = { inputSpatial: 11 } as const;
/** Both a window and a padding are lists of these. */
const DIMENSIONS = 1;
const WINDOW = { low: 3, high: 4, inputDilation: 6 } as const;
const PADDING = { low: 1, high: 2, interior: 3 } as const;
const RANGE = { start: 1, limit: 2, stride: 3 } as const;
const LITERAL = { shape: 1, booleans: 2 } as const;
const BOOLEAN = 1;

/** Above this, an instruction's id may hold its computation's. */
const LOCAL_IDS = 2 ** 32;

/** The corrected `HloModuleProto`, or nothing if no convolution has negative padding. */
export function* withoutNegativePadding(
  format: string,
  program: Uint8Array,
): Steps<Uint8Array | undefined> {
  const given = new Message(program);
  const module = format === 'hlo' ? given : given.message(MODULE_WITH_CONFIG.module);
  const computations = module.messages(MODULE.computations);
  const bodies: Message[][] = [];
  const faulty = new Set<Message>();
  let lastId = 0;
  for (const computation of computations) {
    const instructions = computation.messages(COMPUTATION.instructions);
    bodies.push(instructions);
    for (const instruction of instructions) {
      yield;
      lastId = Math.max(lastId, instruction.number(INSTRUCTION.id) % LOCAL_IDS);
      const isConvolution = instruction.text(INSTRUCTION.opcode) === 'convolution';
      if (isConvolution && windowOf(instruction).some(crops)) faulty.add(instruction);
    }
  }
  if (faulty.size === 0) return undefined;
  for (const [at, body] of bodies.entries()) {
    yield;
    const instructions = body.flatMap((it) =>
      faulty.has(it) ? split(it, body, () => ++lastId) : it,
    );
    computations[at] = (computations[at] as Message).with({
      [COMPUTATION.instructions]: instructions,
    });
  }
  return module.with({ [MODULE.computations]: computations, [MODULE.schedule]: [] }).bytes;
}

function windowOf(convolution: Message): Message[] {
  return convolution.message(INSTRUCTION.window).messages(DIMENSIONS);
}

function crops(dimension: Message): boolean {
  return dimension.number(WINDOW.low) < 0 || dimension.number(WINDOW.high) < 0;
}

/** The instructions that take a convolution's place. The last has its id. */
function split(convolution: Message, body: readonly Message[], nextId: () => number): Message[] {
  const idOf = (instruction: Message): number => instruction.number(INSTRUCTION.id);
  const make = (opcode: string, shape: Message, operands: readonly Message[]): Message => {
    const id = nextId();
    return new Message().with({
      [INSTRUCTION.name]: `crop_${opcode}.${id}`,
      [INSTRUCTION.opcode]: opcode,
      [INSTRUCTION.shape]: shape,
      [INSTRUCTION.id]: idOf(convolution) - (idOf(convolution) % LOCAL_IDS) + id,
      [INSTRUCTION.operands]: operands.map(idOf),
    });
  };
  const [inputId = 0, ...others] = convolution.numbers(INSTRUCTION.operands);
  const input = body.find((it) => idOf(it) % LOCAL_IDS === inputId % LOCAL_IDS) as Message;
  const shape = input.message(INSTRUCTION.shape);
  const { axes, window } = movePadding(convolution, shape.numbers(SHAPE.dimensions));

  // Each type has a literal of its own form, so the zero is converted from `false`.
  const flagShape = scalarShape(BOOLEAN);
  const literal = new Message().with({ [LITERAL.shape]: flagShape, [LITERAL.booleans]: 0 });
  const flag = make('constant', flagShape, []).with({ [INSTRUCTION.literal]: literal });
  const zero = make('convert', scalarShape(shape.number(SHAPE.elementType)), [flag]);
  const sized = (size: (axis: Axis) => number): Message =>
    shape.with({ [SHAPE.dimensions]: axes.map(size) });
  const pad = make(
    'pad',
    sized(({ padded }) => padded),
    [input, zero],
  ).with({
    [INSTRUCTION.padding]: new Message().with({ [DIMENSIONS]: axes.map(({ padding }) => padding) }),
  });
  const slice = make(
    'slice',
    sized(({ start, limit }) => limit - start),
    [pad],
  ).with({
    [INSTRUCTION.ranges]: axes.map(({ start, limit }) =>
      new Message().with({ [RANGE.start]: start, [RANGE.limit]: limit, [RANGE.stride]: 1 }),
    ),
  });
  const uncropped = convolution.with({
    [INSTRUCTION.window]: new Message().with({ [DIMENSIONS]: window }),
    [INSTRUCTION.operands]: [idOf(slice), ...others],
  });
  return [flag, zero, pad, slice, uncropped];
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

function scalarShape(elementType: number): Message {
  return new Message().with({ [SHAPE.elementType]: elementType, [SHAPE.layout]: new Message() });
}
