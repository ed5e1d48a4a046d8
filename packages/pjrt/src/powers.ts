// XLA's power of integers reads only six bits of its exponent, so that 0⁶⁴ is 1. This takes a longer
// exponent in digits of that size.

import { type Correction, INSTRUCTION, idOf, type Site } from './corrections.js';
import { SHAPE } from './hlo.js';
import type { Message } from './protobuf.js';

/** The widths of the integers, by `PrimitiveType`. */
const SIGNED: Readonly<Record<number, number>> = { 2: 8, 3: 16, 4: 32, 5: 64 };
const WIDTHS: Readonly<Record<number, number>> = { ...SIGNED, 6: 8, 7: 16, 8: 32, 9: 64 };

const DIGIT_BITS = 6;

const typeOf = (instruction: Message): number =>
  instruction.message(INSTRUCTION.shape).number(SHAPE.elementType);

export const INTEGER_POWER: Correction = {
  opcode: 'power',
  isFaulty: (power) => typeOf(power) in WIDTHS,
  replace: byDigits,
};

function byDigits(power: Message, site: Site): Message {
  const [shape, type] = [power.message(INSTRUCTION.shape), typeOf(power)];
  const op = (opcode: string, ...operands: Message[]): Message => site.add(opcode, shape, operands);
  const one = op('broadcast', site.scalar(1, type));
  const three = op('add', op('add', one, one), one);
  const six = op('add', three, three);
  const mask = op('subtract', op('shift-left', one, six), one);

  let [base, exponent] = [site.operand(0), site.operand(1)];
  // This power is by -1 or by 0. So a negative exponent leaves nothing of any base but ±1.
  const kept =
    type in SIGNED
      ? op('power', op('abs', base), op('shift-right-arithmetic', exponent, mask))
      : one;
  let result = op('power', base, op('and', exponent, mask));
  for (let done = DIGIT_BITS; done < (WIDTHS[type] as number); done += DIGIT_BITS) {
    base = op('multiply', op('power', base, mask), base);
    exponent = op('shift-right-logical', exponent, six);
    result = op('multiply', result, op('power', base, op('and', exponent, mask)));
  }
  return power.with({
    [INSTRUCTION.opcode]: 'multiply',
    [INSTRUCTION.operands]: [result, kept].map(idOf),
  });
}
