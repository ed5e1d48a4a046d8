import { blocking, type Steps } from '@tensorport/core/backend';
import type { Dim } from '../ir/dim.js';
import { argument, type Operation, type Value } from '../ir/value.js';
import { ancestry } from '../ir/walk.js';
import { ORDERED } from './ordered.js';
import { PRIMITIVES } from './primitives.js';
import type { Site } from './site.js';
import { StrictArithmetic } from './strict.js';
import {
  namesText,
  parametersText,
  type Register,
  type Type,
  typesText,
  Writer,
} from './writer.js';

export const EMITTERS = { ...PRIMITIVES, ...ORDERED };

/** The platforms on which every device computes in float64. */
const WITH_FLOAT64: readonly string[] = ['cpu', 'cuda', 'rocm'];

/** The StableHLO text of a function from `inputs` to `outputs`, for a client's platform and the sizes of one call. */
export function* emit(
  inputs: readonly Value[],
  outputs: readonly Value[],
  sizeOf: (dim: Dim) => number,
  platform: string,
): Steps<string> {
  const body = new Body(sizeOf, platform);
  const parameters = inputs.map((input) => body.writer.register(body.typeOf(input)));
  const results = yield* body.write(inputs, parameters, outputs);
  return [
    `func.func @main(${parametersText(parameters)}) -> (${typesText(results)}) {`,
    body.writer.lines.join('\n'),
    `  return ${namesText(results)} : ${typesText(results)}`,
    '}\n',
  ].join('\n');
}

class Body {
  readonly writer = new Writer();
  readonly #arithmetic: StrictArithmetic;

  constructor(
    readonly sizeOf: (dim: Dim) => number,
    platform: string,
  ) {
    this.#arithmetic = new StrictArithmetic(this.writer, WITH_FLOAT64.includes(platform));
  }

  typeOf({ dtype, shape }: Value): Type {
    return { dtype, shape: shape.map(this.sizeOf) };
  }

  /** Writes all that lies between `inputs`, which are in `given`, and `outputs`. */
  *write(
    inputs: readonly Value[],
    given: readonly Register[],
    outputs: readonly Value[],
  ): Steps<Register[]> {
    const registers = new Map(inputs.map((input, at) => [input, given[at]]));
    const registerOf = (value: Value): Register => registers.get(value) as Register;
    for (const value of yield* ancestry(outputs, (value) => registers.has(value))) {
      if (registers.has(value)) continue;
      registers.set(value, this.#writeOne(value, value.operands.map(registerOf)));
      yield;
    }
    return outputs.map(registerOf);
  }

  #writeOne(value: Value, registers: readonly Register[]): Register {
    const { writer, sizeOf } = this;
    const type = this.typeOf(value);
    if (type.shape.includes(0)) return writer.constant(type, []);
    const emitter = EMITTERS[value.operation.kind as keyof typeof EMITTERS];
    return this.#arithmetic.write(value, registers, (given) => {
      const operands = given as Site['operands'];
      const site = { writer, operands, type, sizeOf, expand: this.#expand, inline: this.#inline };
      return (emitter as (site: Site, operation: Operation) => Register)(site, value.operation);
    });
  }

  readonly #expand: Site['expand'] = (registers, build) => {
    const inputs = registers.map(({ dtype, shape }) => argument(dtype, shape));
    const output = (build as (...values: Value[]) => Value)(...inputs);
    return this.#inline({ parameters: inputs, output }, registers);
  };

  readonly #inline: Site['inline'] = ({ parameters, output }, registers) =>
    blocking(this.write(parameters, registers, [output]))[0] as Register;
}
