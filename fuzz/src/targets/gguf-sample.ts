// A GGUF file, written from the format's description.

const ALIGNMENT = 32;
const TYPE = { uint32: 4, float32: 6, bool: 7, string: 8, array: 9, uint64: 10 } as const;
const GGML = { f32: 0, q8_0: 8 } as const;

type Part = Buffer | Part[];

const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string): Part => [u64(value.length), Buffer.from(value)];
const list = (type: number, items: Part[]): Part => [u32(type), u64(items.length), items];
const join = (part: Part): Buffer => (Array.isArray(part) ? Buffer.concat(part.map(join)) : part);

/** The part at `index` of a file that is split into `count`, with two tensors in each. */
export function sampleGguf(count: number, index = 0): Buffer {
  const pair = (key: string, type: number, value: Part): Part => [text(key), u32(type), value];
  const pairs = [
    pair('general.alignment', TYPE.uint32, u32(ALIGNMENT)),
    pair('split.count', TYPE.uint32, u32(count)),
    pair('split.no', TYPE.uint32, u32(index)),
    pair('split.tensors.count', TYPE.uint64, u64(2 * count)),
    pair('flag', TYPE.bool, Buffer.of(1)),
    pair('tokens', TYPE.array, list(TYPE.string, [text('a'), text('')])),
    pair('nested', TYPE.array, list(TYPE.array, [list(TYPE.float32, [u32(0), u32(1)])])),
  ];
  const tensors = [
    [text(`plain${index}`), u32(2), u64(4), u64(2), u32(GGML.f32), u64(0)],
    [text(`blocks${index}`), u32(1), u64(32), u32(GGML.q8_0), u64(ALIGNMENT)],
  ];
  const counts = [u64(tensors.length), u64(pairs.length)];
  const header = join([Buffer.from('GGUF'), u32(3), counts, pairs, tensors]);
  const dataAt = Math.ceil(header.length / ALIGNMENT) * ALIGNMENT;
  return Buffer.concat([header], dataAt + 3 * ALIGNMENT);
}
