import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { tooMuch } from '@tensorport/graph';
import type { Integer, Message } from '@tensorport/weights-mmap/onnx';

/** Unlike a tensor's elements, these are copied to the heap. */
const MAX_NUMBERS = 8_000_000;
const NUMBERS_PER_STEP = 4096;
const FEW_NUMBERS = 16;
const MOST_AT_ONCE = 65_536;

/** The lists of numbers in a file's attributes. Long ones stay empty until all have been counted. */
export class Lists {
  readonly #unfilled: [list: Integer[], numbers: Iterable<Integer>][] = [];
  #room = MAX_NUMBERS;

  *integers(message: Message, field: number): Steps<readonly Integer[]> {
    return this.#reserve(yield* message.countIntegers(field, this.#room), message.integers(field));
  }

  floats(bytes: Uint8Array): readonly number[] {
    return this.#reserve(bytes.length / 4, floatsIn(bytes));
  }

  *fill(): Steps {
    for (const [list, numbers] of this.#unfilled.splice(0)) {
      for (const number of numbers) if (list.push(number) % NUMBERS_PER_STEP === 0) yield;
      if (isTurnOver()) yield;
    }
  }

  #reserve<T extends Integer>(count: number, numbers: Iterable<T>): T[] {
    this.#room -= count;
    if (this.#room < 0) throw tooMuch(`its attributes list more than ${MAX_NUMBERS} numbers`);
    // Until it is filled, a list holds on to its whole message.
    if (count <= FEW_NUMBERS && MAX_NUMBERS - this.#room <= MOST_AT_ONCE) return [...numbers];
    const list: T[] = [];
    this.#unfilled.push([list, numbers]);
    return list;
  }
}

function* floatsIn({ buffer, byteOffset, length }: Uint8Array): Generator<number> {
  const view = new DataView(buffer, byteOffset, length);
  for (let at = 0; at < length; at += 4) yield view.getFloat32(at, true);
}
