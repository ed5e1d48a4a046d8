import type { Dim } from '../ir/dim.js';
import type { Body, Kind, Primitives, Value } from '../ir/value.js';
import type { Register, Type, Writer } from './writer.js';

/** One value that is being written. It has at least one element. */
export interface Site {
  readonly writer: Writer;
  readonly operands: readonly [Register, Register, ...Register[]];
  readonly type: Type;
  sizeOf(dim: Dim): number;
  /** Writes what `build` makes of these registers, out of other primitives. */
  expand<const R extends readonly Register[]>(
    registers: R,
    build: (...values: { [K in keyof R]: Value }) => Value,
  ): Register;
  /** Writes a body on these registers. */
  inline(body: Body, registers: readonly Register[]): Register;
}

export type Emitters<Kinds extends Kind> = {
  [K in Kinds]: (site: Site, operation: Primitives[K]) => Register;
};
