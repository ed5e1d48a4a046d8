import { mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openWeights } from '../src/index.js';
import { MappedFile } from '../src/mapped-file.js';

const [UINT8, UINT32, STRING, ARRAY] = [0, 4, 8, 9];
const [F32, Q4_0] = [0, 2];
const GIGABYTE = 2 ** 30;

const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number | bigint): Buffer =>
  Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string): Buffer =>
  Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const key = (name: string, type: number, ...value: Buffer[]): Buffer =>
  Buffer.concat([text(name), u32(type), ...value]);
const numberKey = (name: string, value: number): Buffer => key(name, UINT32, u32(value));

/** `sizes` are innermost first, as in the file. */
function tensor(name: string, sizes: (number | bigint)[], offset = 0, type = F32): Buffer {
  return Buffer.concat([text(name), u32(sizes.length), ...sizes.map(u64), u32(type), u64(offset)]);
}

interface Layout {
  readonly version?: number;
  readonly keys?: Buffer[];
  readonly keyCount?: number;
  readonly tensors?: Buffer[];
  readonly tensorCount?: number | bigint;
  readonly data?: Uint8Array;
}

function gguf(layout: Layout): Buffer {
  const { version = 3, keys = [], tensors = [], data = new Uint8Array(64) } = layout;
  const counts = [layout.tensorCount ?? tensors.length, layout.keyCount ?? keys.length].map(u64);
  const header = Buffer.concat([Buffer.from('GGUF'), u32(version), ...counts, ...keys, ...tensors]);
  return Buffer.concat([header, Buffer.alloc(-header.length & 31), data]);
}

const root = mkdtempSync(join(tmpdir(), 'tensorport gguf-'));
afterAll(() => rmSync(root, { recursive: true }));

/** Writes files into a new folder, and gives the path of the first. */
function save(files: Record<string, Uint8Array | string>): string {
  const folder = mkdtempSync(join(root, 'case-'));
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return join(folder, Object.keys(files)[0] ?? '');
}

/** Saves one file, lengthened by a hole if `byteLength` is given. */
function saveModel(layout: Layout, byteLength?: number): string {
  const path = save({ 'model.gguf': gguf(layout) });
  if (byteLength) truncateSync(path, byteLength);
  return path;
}

async function expectRefusal(path: string, code: string, message: RegExp): Promise<void> {
  const opening = openWeights(path);
  await expect(opening).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  await expect(opening).rejects.toThrow('.gguf');
}

test('reads version 2, with row-major shapes and empty arrays', async () => {
  const data = new Uint8Array(Float32Array.of(1, 2, 3, 4, 5, 6).buffer);
  const keys = [key('none', ARRAY, u32(STRING), u64(0))];
  using weights = await openWeights(
    saveModel({ version: 2, keys, tensors: [tensor('w', [3, 2])], data }),
  );

  expect(weights.get('w').shape).toEqual([2, 3]);
  expect([...weights.get('w').data]).toEqual([1, 2, 3, 4, 5, 6]);
  expect(weights.metadata.none).toEqual([]);
  expect(Object.getPrototypeOf(weights.metadata)).toBeNull();
});

describe('a large vocabulary', () => {
  const tokens = Array.from({ length: 250_000 }, (_, index) => `▁token${index}`);
  const template = 'é'.repeat(300_000);
  const keys = [
    key('tokens', ARRAY, u32(STRING), u64(tokens.length), Buffer.concat(tokens.map(text))),
    key('template', STRING, text(template)),
  ];

  test('is read while the event loop turns, and the data is not', async () => {
    const path = saveModel({ keys }, GIGABYTE);
    const read = vi.spyOn(MappedFile.prototype, 'read');
    let turns = 0;
    const timer = setInterval(() => turns++);
    onTestFinished(() => {
      clearInterval(timer);
      read.mockRestore();
    });

    using weights = await openWeights(path);

    expect(turns).toBeGreaterThan(1);
    expect(String(weights.metadata.tokens) === String(tokens)).toBe(true);
    expect(weights.metadata.template === template).toBe(true);
    const furthest = Math.max(...read.mock.calls.map(([offset, length]) => offset + length));
    expect(furthest).toBeLessThan(Buffer.concat(keys).length + 2 ** 20);
  });

  test('can be aborted', async () => {
    const path = saveModel({ keys });

    await expect(openWeights(path, { signal: AbortSignal.timeout(1) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  });
});

test.each<[string, Layout, RegExp]>([
  ['version 1', { version: 1 }, /version 1, but only versions 2 and 3/],
  ['version 4', { version: 4 }, /version 4, but only versions 2 and 3/],
  ['an unknown tensor type', { tensors: [tensor('w', [1], 0, 999)] }, /"w".*type 999/],
])('does not support %s', (_, layout, message) =>
  expectRefusal(saveModel(layout), 'UNSUPPORTED', message),
);

test.each<[string, Layout, RegExp]>([
  ['a row of partial blocks', { tensors: [tensor('w', [16, 2], 0, Q4_0)] }, /"w" has rows of 16/],
  ['an overlap', { tensors: [tensor('a', [9]), tensor('b', [1], 32)] }, /"a" and "b" overlap/],
  ['a tensor that ends past the end', { tensors: [tensor('w', [17])] }, /cut short.*"w"/],
  ['a tensor that starts past the end', { tensors: [tensor('w', [1], 2 ** 63)] }, /cut short.*"w"/],
  ['a misaligned tensor', { tensors: [tensor('w', [1], 4)] }, /"w" is at offset 4/],
  ['a repeated name', { tensors: [tensor('w', [1]), tensor('w', [1], 32)] }, /"w"/],
  ['a repeated key', { keys: [numberKey('k', 1), numberKey('k', 2)] }, /"k" twice/],
  ['an unknown value type', { keys: [key('k', 13)] }, /"k" has the unknown value type 13/],
  ['an alignment of 0', { keys: [numberKey('general.alignment', 0)] }, /power of two, but is 0/],
  ['an alignment of 24', { keys: [numberKey('general.alignment', 24)] }, /power of two/],
  [
    'an alignment in words',
    { keys: [key('general.alignment', STRING, text('8'))] },
    /whole number/,
  ],
  ['more tensors than fit', { tensorCount: 2n ** 64n - 1n }, /declares \d+ tensors/],
  ['more keys than fit', { keyCount: 100 }, /declares 100 keys/],
  ['a string past the end', { keys: [key('k', STRING, u64(2 ** 40))] }, /"k" declares/],
  ['an array past the end', { keys: [key('k', ARRAY, u32(UINT32), u64(30))] }, /"k" declares 30/],
])('calls a file with %s bad', (_, layout, message) =>
  expectRefusal(saveModel(layout), 'BAD_FILE', message),
);

const byteArray = (name: string, count: number): Buffer => key(name, ARRAY, u32(UINT8), u64(count));
const nested = Array.from({ length: 17 }, () => [u32(ARRAY), u64(1)]).flat();

test.each<[string, Layout, RegExp]>([
  ['tensors', { tensorCount: 1_000_001 }, /1000001 tensors.*limit is 1000000/],
  ['keys', { keyCount: 65_537 }, /65537 keys.*limit is 65536/],
  ["a name's length", { keys: [u64(65_536)] }, /65536 bytes.*limit is 65535/],
  ["the header's length", { keys: [key('k', STRING, u64(100_000_000))] }, /header of more than/],
  ['one array', { keys: [byteArray('k', 8_000_001)] }, /"k", but the limit is 8000000/],
  [
    'all arrays',
    { keys: [byteArray('a', 1), Buffer.of(0), byteArray('b', 8e6)] },
    /elements at.*"b"/,
  ],
  ['nesting', { keys: [key('k', ARRAY, ...nested)] }, /"k" deeper than the limit of 16/],
  ['rank', { tensors: [tensor('w', Array(65).fill(1))] }, /65 axes in the tensor "w"/],
  ['elements', { tensors: [tensor('w', [2 ** 32, 2 ** 32])] }, /"w".*2\^48 elements/],
  ['an axis', { tensors: [tensor('w', [2n ** 64n - 1n])] }, /"w" an axis of/],
])('has a limit on %s', (_, layout, message) =>
  expectRefusal(saveModel(layout, GIGABYTE), 'LIMIT_EXCEEDED', message),
);

test('calls a file bad wherever it is cut', async () => {
  const keys = [key('k', ARRAY, u32(STRING), u64(2), text('a'), text('bc'))];
  const whole = gguf({ keys, tensors: [tensor('w', [2])], data: new Uint8Array(8) });

  for (let length = 'GGUF'.length; length < whole.length; length++) {
    await expectRefusal(save({ 'cut.gguf': whole.subarray(0, length) }), 'BAD_FILE', /cut short/);
  }
});

describe('a split file', () => {
  const [FIRST, SECOND] = ['m-00001-of-00002.gguf', 'm-00002-of-00002.gguf'];

  function part(
    no: number,
    { count = 2, total = 2, name = `w${no}`, more = [] as Buffer[] } = {},
  ): Buffer {
    const split = { 'split.no': no, 'split.count': count, 'split.tensors.count': total };
    const keys = Object.entries(split).map(([name, value]) => numberKey(name, value));
    const data = new Uint8Array(32).fill(no + 1);
    return gguf({ keys: [...keys, ...more], tensors: [tensor(name, [8])], data });
  }

  test('that was merged is one file', async () => {
    using weights = await openWeights(save({ 'm.gguf': part(0, { count: 0 }) }));

    expect(weights.names).toEqual(['w0']);
  });

  test("may pad a later part by the default, whatever the first part's alignment", async () => {
    const first = part(0, { more: [numberKey('general.alignment', 4)] });
    using weights = await openWeights(save({ [FIRST]: first, [SECOND]: part(1) }));

    expect([...weights.bytes('w1')]).toEqual(Array(32).fill(2));
  });

  test('names a missing part', () =>
    expectRefusal(save({ [SECOND]: part(1) }), 'NOT_FOUND', /m-00001-of-00002/));

  test('refuses a part that is a link out of its folder', () => {
    const path = save({ [FIRST]: part(0) });
    symlinkSync(save({ elsewhere: part(1) }), join(dirname(path), SECOND));
    return expectRefusal(path, 'BAD_FILE', /00002-of-00002.*symbolic link/);
  });

  test('says what name a renamed part needs', () =>
    expectRefusal(save({ 'm.gguf': part(1) }), 'BAD_FILE', /part 2 of 2.*"-00002-of-00002.gguf"/));

  test.each<[string, Buffer | string, RegExp]>([
    ['has the wrong number', part(0), /00002-of-00002.*"split.no" must be 1, but is 0/],
    ['has the wrong count', part(1, { count: 3 }), /"split.count" must be 2, but is 3/],
    ['has the wrong total', part(1, { total: 3 }), /"split.tensors.count" must be 2, but is 3/],
    ['is not split', gguf({}), /"split.no" must be a whole number, but is missing/],
    ['repeats a tensor', part(1, { name: 'w0' }), /"w0"/],
    ['is not GGUF', 'something else altogether', /00002-of-00002.gguf must start with "GGUF"/],
  ])('is bad if a part %s', (_, second, message) =>
    expectRefusal(save({ [FIRST]: part(0), [SECOND]: second }), 'BAD_FILE', message),
  );

  test.each([1, 3])('is bad if two tensors are declared as %i', (total) => {
    const path = save({ [FIRST]: part(0, { total }), [SECOND]: part(1, { total }) });
    return expectRefusal(path, 'BAD_FILE', /tensors in all, but its parts have/);
  });
});

describe('packed lists', () => {
  const words = Array.from({ length: 60_000 }, (_, index) => 'é'.repeat(index % 9));
  const stored = Buffer.concat([...words, 'x'.repeat(600_000), ''].map(text));
  const list = (name, type, length, bytes) => key(name, ARRAY, u32(type), u64(length), bytes);
  const keys = [
    list('tokenizer.few', UINT8, 2, Buffer.of(7, 8)),
    list('tokenizer.words', STRING, words.length + 2, stored),
    list('tokenizer.zeros', UINT32, 100_000, Buffer.alloc(400_000)),
    numberKey('tokenizer.start', 5),
    list('other', UINT8, 1, Buffer.of(9)),
  ];
  const options = { packLists: 'tokenizer.' };

  test('stay as they are stored, and what follows them is read', async () => {
    const bytes = gguf({ keys, tensors: [tensor('a', [4])] });
    using weights = await openWeights(save({ 'a.gguf': bytes }), options);
    expect({ ...weights.metadata }).toEqual({ 'tokenizer.start': 5, other: [9] });
    expect(weights.names).toEqual(['a']);
    const packed = weights.packedLists.get('tokenizer.words');
    expect(packed).toMatchObject({ type: 'STRING', length: words.length + 2 });
    expect(stored.equals(await packed.read())).toBe(true);
    expect([...(await weights.packedLists.get('tokenizer.few').read())]).toEqual([7, 8]);
  });

  test.each([500_000, 1_200_000, 1_700_000])('are BAD_FILE when cut at byte %i', async (end) => {
    const opening = openWeights(gguf({ keys }).subarray(0, end), options);
    await expect(opening).rejects.toMatchObject({ code: 'BAD_FILE' });
  });
});
