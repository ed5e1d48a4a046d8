// Protobuf as a tree, so that a mutant's lengths are right and it gets past the wire format.

import type { Random } from '../random.js';

export type Value = bigint | Buffer | Message;

export interface Field {
  number: number;
  value: Value;
  /** Set for the bytes of a float. */
  readonly isFixed?: boolean;
}

export interface Message {
  readonly kind: string;
  fields: Field[];
}

/** For each kind of message, the kinds of those that its fields hold. */
export type Schema = Readonly<Record<string, Readonly<Record<number, string>>>>;

const WIRE = { varint: 0, delimited: 2, fixed32: 5 } as const;

/** Reads a sample, which is taken to be whole. */
export function decode(bytes: Buffer, kind: string, schema: Schema): Message {
  let at = 0;
  const varint = (): bigint => {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      const byte = bytes.readUInt8(at++);
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return BigInt.asIntN(64, value);
    }
  };
  const fields: Field[] = [];
  while (at < bytes.length) {
    const tag = Number(varint());
    const [number, wire] = [tag >> 3, tag & 7];
    if (wire === WIRE.varint) {
      fields.push({ number, value: varint() });
      continue;
    }
    const isFixed = wire === WIRE.fixed32;
    const length = isFixed ? 4 : Number(varint());
    const contents = Buffer.from(bytes.subarray(at, at + length));
    const inner = schema[kind]?.[number];
    fields.push({ number, isFixed, value: inner ? decode(contents, inner, schema) : contents });
    at += length;
  }
  return { kind, fields };
}

export function encode({ fields }: Pick<Message, 'fields'>): Buffer {
  return Buffer.concat(
    fields.flatMap(({ number, value, isFixed }) => {
      const tag = (wire: number): Buffer => varintOf(BigInt(number * 8 + wire));
      if (typeof value === 'bigint') return [tag(WIRE.varint), varintOf(value)];
      const bytes = isMessage(value) ? encode(value) : value;
      if (isFixed) return [tag(WIRE.fixed32), bytes];
      return [tag(WIRE.delimited), varintOf(BigInt(bytes.length)), bytes];
    }),
  );
}

function varintOf(integer: bigint): Buffer {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, integer);
  for (; rest > 0x7fn; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

/** A message with these fields. A string stands for its bytes. */
export function message(...fields: readonly (readonly [number, Value | string])[]): Message {
  return { kind: '', fields: fields.map(([number, value]) => fieldOf(number, value)) };
}

function fieldOf(number: number, value: Value | string): Field {
  return { number, value: typeof value === 'string' ? Buffer.from(value) : value };
}

function isMessage(value: Value): value is Message {
  return typeof value === 'object' && 'kind' in value;
}

/** `root` and all the messages within it, or those of one kind. */
export function messagesIn(root: Message, kind?: string): Message[] {
  const inner = root.fields.flatMap(({ value }) =>
    isMessage(value) ? messagesIn(value, kind) : [],
  );
  return kind === undefined || root.kind === kind ? [root, ...inner] : inner;
}

export function valuesOf({ fields }: Message, number: number): Value[] {
  return fields.flatMap((field) => (field.number === number ? [field.value] : []));
}

export function textOf(holder: Message, number: number): string {
  return String(valuesOf(holder, number)[0] ?? '');
}

export function setValues(holder: Message, number: number, values: readonly (Value | string)[]) {
  const others = holder.fields.filter((field) => field.number !== number);
  holder.fields = [...others, ...values.map((value) => fieldOf(number, value))];
}

/** Gives a number or a string another value of its own kind. */
export function varyField(field: Field, random: Random): void {
  if (typeof field.value === 'bigint') field.value = random.integer(field.value);
  else if (field.isFixed) field.value = Buffer.from(Float32Array.of(random.float()).buffer);
  else field.value = Buffer.from(random.name());
}

/** Changes, renumbers, repeats or drops any field. */
export function mutateFields(root: Message, random: Random): void {
  const holder = random.pick(messagesIn(root));
  const at = random.below(holder.fields.length);
  const field = holder.fields[at];
  if (!field) return;
  const times = isMessage(field.value) ? 2 : random.pick([2, 70]);
  const repeat = (count: number): void => {
    holder.fields.splice(at, 1, ...Array.from({ length: count }, () => ({ ...field })));
  };
  random.pick([
    () => varyField(field, random),
    () => varyField(field, random),
    () => Object.assign(field, { number: 1 + random.below(25) }),
    () => repeat(0),
    () => repeat(times),
  ])();
}
