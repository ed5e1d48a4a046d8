import type { TensorSpec } from '@tensorport/core';
import { Frame } from '../executor/frame.js';
import { isNumber } from '../ir/dim.js';
import type { Call } from '../model/source.js';
import { factsOf, type Parameter } from '../trace/parameters.js';
import type { Box } from './box.js';

/** The parameters of a saved model's programs. The elements of `flags` are facts of a call. */
export function parametersOf(inputs: readonly TensorSpec[], flags: readonly string[]): Parameter[] {
  return inputs.map(({ name, shape }) => ({
    name,
    shape: shape.map((size) => (isNumber(size) ? size : undefined)),
    ...(flags.includes(name) && { elements: 'read' as const }),
  }));
}

/**
 * The calls that one set of largest shapes stands for. Each open size is a variable, which those of
 * the same name and the same largest size share. So is each flag.
 */
export class Domain {
  /** The variable of each fact. */
  readonly variables: readonly number[];
  /** One for each setting of the flags. */
  readonly boxes: readonly Box[];
  readonly #inputs: readonly TensorSpec[];
  /** Has variables in place of open sizes and of flags' elements. */
  readonly #pattern = new Frame();

  constructor({ inputs, frame }: Call, flags: readonly string[], isExact: boolean) {
    const byKey = new Map<string, number>();
    let boxes: Box[] = [[]];
    const variable = (key: string, ranges: Box): number => {
      if (!byKey.has(key)) {
        byKey.set(key, byKey.size);
        boxes = boxes.flatMap((box) => ranges.map((range) => [...box, range]));
      }
      return byKey.get(key) as number;
    };
    for (const { name, dtype, shape: declared } of inputs) {
      const isFlag = flags.includes(name);
      const shape = frame.get(name).shape.map((size, axis) => {
        if (isNumber(declared[axis])) return size;
        const key = JSON.stringify(
          declared[axis] === '?' ? [name, axis, size] : [declared[axis], size],
        );
        return variable(key, [[isExact ? size : Math.min(size, 1), size]]);
      });
      const settings = [0, 1].map((value) => [value, value] as const);
      const elements = isFlag ? [variable(JSON.stringify(name), settings)] : undefined;
      this.#pattern.set(name, { dtype, shape, elements });
    }
    this.#inputs = inputs;
    this.boxes = boxes;
    this.variables = factsOf(parametersOf(inputs, flags), this.#pattern) as number[];
  }

  /** The facts of the largest call in a box. */
  factsAt(box: Box): number[] {
    return this.variables.map((variable) => highest(box, variable));
  }

  /** The largest call in a box, with no tensors. */
  frameAt(box: Box): Frame {
    const frame = new Frame();
    for (const { name, dtype, shape: declared } of this.#inputs) {
      const { shape, elements } = this.#pattern.get(name);
      frame.set(name, {
        dtype,
        shape: shape.map((size, axis) => (isNumber(declared[axis]) ? size : highest(box, size))),
        elements: elements?.map((variable) => highest(box, variable as number)),
      });
    }
    return frame;
  }
}

function highest(box: Box, variable: number): number {
  return box[variable]?.[1] as number;
}
