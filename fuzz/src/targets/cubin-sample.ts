// The parts of a cubin that say what its kernel takes. It has no code.

const HEADER = { class: 4, machine: 18, table: 40, count: 60, bytes: 64 } as const;
const SECTION = { name: 0, offset: 24, size: 32, bytes: 64 } as const;
const [IS_64_BIT, CUDA] = [2, 190];

function parameter(position: number, size: number): Buffer {
  const record = Buffer.concat([Buffer.of(4, 0x17, 12, 0)], 16);
  record.writeUInt16LE(position, 8);
  record.writeUInt32LE(size << 18, 12);
  return record;
}

export function sampleCubin(): Buffer {
  const names = ['.shstrtab', '.nv.info.scale', '.nv.constant0.scale'];
  const nameTable = Buffer.from(`${names.join('\0')}\0`);
  const contents = [nameTable, Buffer.concat([parameter(1, 4), parameter(0, 8)]), Buffer.alloc(12)];
  const head = Buffer.concat([Buffer.from('\x7fELF')], HEADER.bytes + names.length * SECTION.bytes);
  head.writeUInt8(IS_64_BIT, HEADER.class);
  head.writeUInt16LE(CUDA, HEADER.machine);
  head.writeUInt32LE(HEADER.bytes, HEADER.table);
  head.writeUInt16LE(names.length, HEADER.count);
  let offset = head.length;
  for (const [index, { length }] of contents.entries()) {
    const at = HEADER.bytes + index * SECTION.bytes;
    head.writeUInt32LE(nameTable.indexOf(names[index] as string), at + SECTION.name);
    head.writeUInt32LE(offset, at + SECTION.offset);
    head.writeUInt32LE(length, at + SECTION.size);
    offset += length;
  }
  return Buffer.concat([head, ...contents]);
}
