// Replaces instructions that XLA gets wrong on a CPU. It works on the optimized module, which shows every
// one of them: whatever form the program had, and also if XLA itself made it.

import type { Steps } from '@tensorport/core/backend';
import { MODULE, MODULE_WITH_CONFIG, SHAPE } from './hlo.js';
import { Message } from './protobuf.js';

// Field numbers in XLA's hlo.proto and xla_data.proto.
const COMPUTATION = { instructions: 2 } as const;
export const INSTRUCTION = {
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
const LITERAL = { shape: 1, booleans: 2 } as const;
const BOOLEAN = 1;

/** Above this, an instruction's id may hold its computation's. */
const LOCAL_IDS = 2 ** 32;

/** What to do about one kind of instruction. */
export interface Correction {
  readonly opcode: string;
  isFaulty(instruction: Message): boolean;
  /** Adds any new instructions to `site`, and gives the one that takes over the faulty one's id. */
  replace(instruction: Message, site: Site): Message;
}

export const idOf = (instruction: Message): number => instruction.number(INSTRUCTION.id);

/** The place of a faulty instruction in its computation. */
export class Site {
  readonly added: Message[] = [];
  readonly #faulty: Message;
  readonly #body: readonly Message[];
  readonly #nextId: () => number;

  constructor(faulty: Message, body: readonly Message[], nextId: () => number) {
    this.#faulty = faulty;
    this.#body = body;
    this.#nextId = nextId;
  }

  operand(position: number): Message {
    const id = this.#faulty.numbers(INSTRUCTION.operands)[position] ?? 0;
    return this.#body.find((it) => idOf(it) % LOCAL_IDS === id % LOCAL_IDS) as Message;
  }

  add(
    opcode: string,
    shape: Message,
    operands: readonly Message[],
    fields: Parameters<Message['with']>[0] = {},
  ): Message {
    const [id, ownId] = [this.#nextId(), idOf(this.#faulty)];
    const instruction = new Message().with({
      [INSTRUCTION.name]: `corrected_${opcode}.${id}`,
      [INSTRUCTION.opcode]: opcode,
      [INSTRUCTION.shape]: shape,
      [INSTRUCTION.id]: ownId - (ownId % LOCAL_IDS) + id,
      [INSTRUCTION.operands]: operands.map(idOf),
      ...fields,
    });
    this.added.push(instruction);
    return instruction;
  }

  /** Each type has a literal of its own form, so the number is converted from a boolean. */
  scalar(number: 0 | 1, elementType: number): Message {
    const shape = scalarShape(BOOLEAN);
    const literal = new Message().with({ [LITERAL.shape]: shape, [LITERAL.booleans]: number });
    const flag = this.add('constant', shape, [], { [INSTRUCTION.literal]: literal });
    return this.add('convert', scalarShape(elementType), [flag]);
  }
}

function scalarShape(elementType: number): Message {
  return new Message().with({ [SHAPE.elementType]: elementType, [SHAPE.layout]: new Message() });
}

/** The corrected `HloModuleProto`, or nothing if no instruction is faulty. */
export function* withCorrections(
  format: string,
  program: Uint8Array,
  corrections: readonly Correction[],
): Steps<Uint8Array | undefined> {
  const given = new Message(program);
  const module = format === 'hlo' ? given : given.message(MODULE_WITH_CONFIG.module);
  const computations = module.messages(MODULE.computations);
  const bodies: Message[][] = [];
  const faulty = new Map<Message, Correction>();
  let lastId = 0;
  for (const computation of computations) {
    const instructions = computation.messages(COMPUTATION.instructions);
    bodies.push(instructions);
    for (const instruction of instructions) {
      yield;
      lastId = Math.max(lastId, idOf(instruction) % LOCAL_IDS);
      const opcode = instruction.text(INSTRUCTION.opcode);
      const correction = corrections.find((it) => it.opcode === opcode);
      if (correction?.isFaulty(instruction)) faulty.set(instruction, correction);
    }
  }
  if (faulty.size === 0) return undefined;
  for (const [at, body] of bodies.entries()) {
    yield;
    const instructions = body.flatMap((it) => {
      const correction = faulty.get(it);
      if (!correction) return it;
      const site = new Site(it, body, () => ++lastId);
      const last = correction.replace(it, site);
      return [...site.added, last];
    });
    computations[at] = (computations[at] as Message).with({
      [COMPUTATION.instructions]: instructions,
    });
  }
  return module.with({ [MODULE.computations]: computations, [MODULE.schedule]: [] }).bytes;
}
