import type { TensorSpec } from '@tensorport/core';
import {
  checkDType,
  checkShape,
  freezeSpecs,
  invalidArgument,
  isSize,
} from '@tensorport/core/backend';
import type { CudaProgram, Dimensions, Extent, Geometry, Scalar } from './api.js';
import { scalarOf } from './scalars.js';

/** What a program says about its kernel. It is plain data, unless the grid is a function. */
export type Declaration = Required<Omit<CudaProgram, 'format' | 'source'>>;

type Shapes = readonly (readonly number[])[];

/** A checked copy. A grid function of fixed shapes is replaced by its one answer. */
export function declarationOf(program: Partial<Declaration>): Declaration {
  const inputs = checkSpecs(program.inputs, 'inputs');
  const outputs = checkSpecs(program.outputs, 'outputs');
  const names = inputs.flatMap(({ shape }) => shape.filter((size) => typeof size === 'string'));
  for (const { name, shape } of outputs) {
    for (const size of shape) checkExtent(size, names, `a size of the output ${name}`);
  }
  const { scalars = [], sharedMemory = 0, grid } = program;
  const dimensions = (given: unknown, subject: string): Extent[] =>
    [given].flat().map((extent) => checkExtent(extent, names, subject));
  const shapes = inputs.map(({ shape }) => shape as readonly number[]);
  const known = typeof grid === 'function' && names.length === 0 ? grid(shapes) : grid;
  return {
    inputs,
    outputs,
    scalars: checkScalars(scalars, names),
    grid: typeof known === 'function' ? known : dimensions(known, "the program's grid"),
    block: dimensions(program.block, "the program's block"),
    sharedMemory: checkExtent(sharedMemory, names, "the program's sharedMemory"),
  };
}

function checkSpecs(specs: unknown, subject: string): readonly TensorSpec[] {
  const refusal = () =>
    invalidArgument(`the program's ${subject}`, 'a list of { name, dtype, shape }', specs);
  if (!Array.isArray(specs)) throw refusal();
  const copies = Array.from(specs, (spec) => {
    const { name, dtype, shape } = spec ?? {};
    const sizes = Array.isArray(shape) ? [...shape] : undefined;
    const isShape = sizes?.every((size) => isSize(size) || typeof size === 'string');
    if (typeof name !== 'string' || !sizes || !isShape) throw refusal();
    return { name, dtype: checkDType(dtype, name), shape: sizes };
  });
  return freezeSpecs(copies);
}

function checkScalars(scalars: unknown, names: readonly string[]): Scalar<Extent>[] {
  const copies = Array.isArray(scalars) ? Array.from(scalars, scalarOf) : undefined;
  if (!copies?.every((scalar) => scalar !== undefined)) {
    throw invalidArgument("the program's scalars", 'a list of { dtype, value }', scalars);
  }
  return copies.map(({ dtype, value }) => ({
    dtype,
    value: Number.isFinite(value)
      ? (value as number)
      : checkExtent(value, names, "a scalar's value"),
  }));
}

function checkExtent(extent: unknown, names: readonly string[], subject: string): Extent {
  const isFactor = (size: unknown): size is number | string =>
    isSize(size) || names.includes(size as string);
  if (isFactor(extent)) return extent;
  const { product, per = 1 } = (extent ?? {}) as Record<string, unknown>;
  if (Array.isArray(product) && [...product].every(isFactor) && isSize(per) && per > 0) {
    return { product: [...product], per };
  }
  const expected = `a size, one of the inputs' named sizes [${names.join(', ')}], or { product, per }`;
  throw invalidArgument(subject, expected, extent);
}

/** One run's sizes. */
export interface Plan {
  readonly geometry: Geometry;
  readonly shapes: Shapes;
  readonly scalars: readonly Scalar[];
}

/** `shapes` are those of all the declared inputs. */
export function planRun(declaration: Declaration, shapes: Shapes): Plan {
  const sizes = namedSizes(declaration.inputs, shapes);
  const evaluate = (extent: Extent): number => {
    if (typeof extent === 'number') return extent;
    if (typeof extent === 'string') return sizes.get(extent) as number;
    const product = extent.product.reduce<number>((total, size) => total * evaluate(size), 1);
    return Math.ceil(product / (extent.per ?? 1));
  };
  const each = (given: Dimensions<Extent>): number[] => [given].flat().map(evaluate);
  const { grid, block, sharedMemory, outputs, scalars } = declaration;
  return {
    geometry: {
      grid: typeof grid === 'function' ? grid(shapes) : each(grid),
      block: each(block),
      sharedMemory: evaluate(sharedMemory),
    },
    shapes: outputs.map(({ name, shape }) => checkShape(shape.map(evaluate), name)),
    scalars: scalars.map(({ dtype, value }) => ({ dtype, value: evaluate(value) })),
  };
}

/** Core compares the sizes of a run's inputs, but not with those of the bound constants. */
function namedSizes(inputs: readonly TensorSpec[], shapes: Shapes): Map<string, number> {
  const sizes = new Map<string, number>();
  inputs.forEach(({ name, shape }, position) => {
    shape.forEach((size, axis) => {
      if (typeof size !== 'string') return;
      const actual = shapes[position]?.[axis] as number;
      const earlier = sizes.get(size) ?? actual;
      if (earlier !== actual) throw invalidArgument(`${size} in ${name}`, String(earlier), actual);
      sizes.set(size, actual);
    });
  });
  return sizes;
}
