// A GGUF file, written from the format's description.

const ALIGNMENT = 32;
const TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9, uint64: 10 } as const;
const GGML = { f32: 0, q8_0: 8 } as const;

type Part = Buffer | Part[];

const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const f32 = (value: number): Buffer => Buffer.from(Float32Array.of(value).buffer);
const u64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string): Part => [u64(Buffer.byteLength(value)), Buffer.from(value)];
const list = (type: number, items: Part[]): Part => [u32(type), u64(items.length), items];
const pair = (key: string, type: number, value: Part): Part => [text(key), u32(type), value];
const join = (part: Part): Buffer => (Array.isArray(part) ? Buffer.concat(part.map(join)) : part);

/** The part at `index` of a file that is split into `count`, with two tensors in each. */
export function sampleGguf(count: number, index = 0): Buffer {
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
  return Buffer.concat([header(pairs, tensors), Buffer.alloc(3 * ALIGNMENT)]);
}

/** All that comes before the tensors' data. */
function header(pairs: Part[], tensors: Part[]): Buffer {
  const counts = [u64(tensors.length), u64(pairs.length)];
  const bytes = join([Buffer.from('GGUF'), u32(3), counts, pairs, tensors]);
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}

const WIDTH = 32;
const ROLE = { normal: 1, unknown: 2, control: 3, byte: 6 } as const;
const TEMPLATE = '{% for message in messages %}{{ message.content }}{{ eos_token }}{% endfor %}';
const TOKENS: readonly (readonly [spelling: string, role: number])[] = [
  ['<unk>', ROLE.unknown],
  ['<s>', ROLE.control],
  ['</s>', ROLE.control],
  ...Array.from(
    { length: 256 },
    (_, byte) => [`<0x${Buffer.of(byte).toString('hex').toUpperCase()}>`, ROLE.byte] as const,
  ),
  ...['▁', 'a', '▁a', '"', '",', '"}', '"]', '{"', '":'].map(
    (text) => [text, ROLE.normal] as const,
  ),
];

/** The header of a Llama of one layer, and its data. */
export function sampleLlama(): readonly [header: Buffer, data: Buffer] {
  const sizes = {
    context_length: 256,
    embedding_length: WIDTH,
    block_count: 1,
    feed_forward_length: WIDTH,
    'attention.head_count': 2,
    'attention.head_count_kv': 2,
  };
  const pairs = [
    pair('general.architecture', TYPE.string, text('llama')),
    ...Object.entries(sizes).map(([key, size]) => pair(`llama.${key}`, TYPE.uint32, u32(size))),
    pair('llama.attention.layer_norm_rms_epsilon', TYPE.float32, f32(1e-5)),
    ...tokenizerPairs(),
  ];
  const matrices = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  let length = 0;
  const tensor = (name: string, ...shape: number[]): Part => {
    const offset = length * Float32Array.BYTES_PER_ELEMENT;
    length += shape.reduce((count, size) => count * size);
    return [text(`${name}.weight`), u32(shape.length), shape.map(u64), u32(GGML.f32), u64(offset)];
  };
  const tensors = [
    tensor('token_embd', WIDTH, TOKENS.length),
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => tensor(name, WIDTH)),
    ...matrices.map((name) => tensor(`blk.0.${name}`, WIDTH, WIDTH)),
  ];
  const data = Float32Array.from({ length }, (_, at) => Math.sin(at) / 8);
  return [header(pairs, tensors), Buffer.from(data.buffer)];
}

function tokenizerPairs(): Part[] {
  const lists = {
    tokens: list(
      TYPE.string,
      TOKENS.map(([spelling]) => text(spelling)),
    ),
    token_type: list(
      TYPE.int32,
      TOKENS.map(([, role]) => u32(role)),
    ),
    scores: list(
      TYPE.float32,
      TOKENS.map((_, token) => f32(-token)),
    ),
  };
  return [
    pair('tokenizer.ggml.model', TYPE.string, text('llama')),
    pair('tokenizer.ggml.bos_token_id', TYPE.uint32, u32(1)),
    pair('tokenizer.ggml.eos_token_id', TYPE.uint32, u32(2)),
    pair('tokenizer.chat_template', TYPE.string, text(TEMPLATE)),
    ...Object.entries(lists).map(([key, items]) =>
      pair(`tokenizer.ggml.${key}`, TYPE.array, items),
    ),
  ];
}
