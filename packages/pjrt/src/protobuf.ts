import { PbfReader, PbfWriter } from 'pbf';

/** The wire type of a field that has a length. */
const DELIMITED = 2;

/** A reader of the field that comes next. The library's own would trust the length that it claims. */
export function within(reader: PbfReader): PbfReader {
  return new PbfReader(reader.readBytes());
}

/** Adds a repeated field's next number, or all of its packed ones. */
export function readNumbers(reader: PbfReader, numbers: number[]): void {
  if (reader.type !== DELIMITED) numbers.push(reader.readVarint(true));
  else
    for (const packed = within(reader); packed.pos < packed.length; )
      numbers.push(packed.readVarint(true));
}

type Value = number | string | Message;

/** A message whose fields can be replaced. The others keep their bytes, whatever they mean. */
export class Message {
  constructor(readonly bytes: Uint8Array = new Uint8Array()) {}

  messages(wanted: number): Message[] {
    return this.#read<Message>(wanted, (reader, list) =>
      list.push(new Message(reader.readBytes())),
    );
  }

  /** An absent one is empty. */
  message(wanted: number): Message {
    return this.messages(wanted)[0] ?? new Message();
  }

  numbers(wanted: number): number[] {
    return this.#read(wanted, readNumbers);
  }

  /** An absent one is 0. */
  number(wanted: number): number {
    return this.numbers(wanted)[0] ?? 0;
  }

  text(wanted: number): string {
    return Buffer.from(this.message(wanted).bytes).toString();
  }

  /** A copy in which each of these fields has these values, and no others. */
  with(fields: Readonly<Record<number, Value | readonly Value[]>>): Message {
    const kept: Uint8Array[] = [];
    for (const reader = new PbfReader(this.bytes); reader.pos < reader.length; ) {
      const start = reader.pos;
      const tag = reader.readVarint();
      reader.skip(tag);
      if (!(tag >> 3 in fields)) kept.push(this.bytes.subarray(start, reader.pos));
    }
    const writer = new PbfWriter();
    for (const [key, values] of Object.entries(fields)) {
      for (const value of [values].flat()) {
        if (typeof value === 'number') writer.writeVarintField(Number(key), value);
        else if (typeof value === 'string') writer.writeStringField(Number(key), value);
        else writer.writeBytesField(Number(key), value.bytes);
      }
    }
    return new Message(Buffer.concat([...kept, writer.finish()]));
  }

  #read<T>(wanted: number, add: (reader: PbfReader, list: T[]) => void): T[] {
    return new PbfReader(this.bytes).readFields<T[]>((field, list, reader) => {
      if (field === wanted) add(reader, list);
    }, []);
  }
}
