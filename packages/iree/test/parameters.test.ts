import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compileRaw, connect, failure, floats, scratch, valuesOf } from './programs.js';

const vmfb = compileRaw(`
  util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<4xf32>
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %w = util.global.load @w : tensor<4xf32>
    %y = arith.mulf %x, %w : tensor<4xf32>
    return %y : tensor<4xf32>
  }`);

const WEIGHTS = Buffer.from(Float32Array.of(2, 3, 5, 7).buffer);
const u32 = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
const u64 = (...values: number[]) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
const text = (value: string) => Buffer.concat([u64(value.length), Buffer.from(value)]);
const padded = (length: number, ...parts: Buffer[]) => Buffer.concat(parts, length);

function safetensors(key = 'w', data = WEIGHTS, headerLength = 120): Buffer {
  const header = {
    [key]: { dtype: 'F32', shape: [data.length / 4], data_offsets: [0, data.length] },
  };
  return Buffer.concat([text(JSON.stringify(header).padEnd(headerLength)), data]);
}

function gguf(type = 0, elements = 4): Buffer {
  const metadata = [text('general.alignment'), u32(4, 64)];
  const tensor = [text('w'), u32(1), u64(elements), u32(type), u64(0)];
  return Buffer.concat([
    padded(128, Buffer.from('GGUF'), u32(3), u64(1, 1), ...metadata, ...tensor),
    WEIGHTS,
  ]);
}

/** Has IREE's compiler write the archive, from a program that holds the weights. */
function irpa(): Buffer {
  const path = join(scratch(), 'weights.irpa');
  compileRaw(
    `util.global private mutable @w = dense<[2.0, 3.0, 5.0, 7.0]> : tensor<4xf32>
    func.func @main() -> tensor<4xf32> {
      %w = util.global.load @w : tensor<4xf32>
      return %w : tensor<4xf32>
    }
    func.func @set(%x: tensor<4xf32>) {
      util.global.store %x, @w : tensor<4xf32>
      return
    }`,
    `--iree-parameter-export=model=${path}`,
    '--iree-parameter-export-minimum-size=0',
  );
  return readFileSync(path);
}

function save(contents: Uint8Array): string {
  const path = join(scratch(), 'weights');
  writeFileSync(path, contents);
  return path;
}

describe.for(Object.entries({ irpa, safetensors, gguf }))('%s', ([, write]) => {
  test('is told by its contents, and may change once it is loaded', async () => {
    const whole = write();
    const path = save(whole);
    const module = await (await connect()).loadModule(vmfb, { parameters: { model: path } });
    for (const contents of [whole, Buffer.alloc(whole.length), '']) {
      writeFileSync(path, contents);
      const outputs = await module.executable('main').run([floats(1, 2, 3, 4)]);
      expect(valuesOf(outputs)).toEqual([[2, 6, 15, 28]]);
    }
  });

  test('is refused when it is cut short, and no damage ends the process', async () => {
    const client = await connect({ driver: 'local-sync' });
    const whole = write();
    const path = save(whole);
    const outcome = async (contents: Uint8Array) => {
      writeFileSync(path, contents);
      try {
        using module = await client.loadModule(vmfb, { parameters: { model: path } });
        module.executable('main').runSync([floats(1, 2, 3, 4)]);
        return 'runs';
      } catch (error) {
        return error.code;
      }
    };
    const end = whole.indexOf(WEIGHTS) + WEIGHTS.length;
    for (let at = 0; at < end; at++) {
      expect(await outcome(whole.subarray(0, at)), `cut at ${at}`).toBe('BAD_FILE');
      for (const damage of [Buffer.of(4), Buffer.alloc(8, 0xff)]) {
        const damaged = Buffer.from(whole);
        damage.copy(damaged, at);
        expect(['runs', 'BAD_FILE', 'NOT_FOUND'], `damage at ${at}`).toContain(
          await outcome(damaged),
        );
      }
    }
  });
});

test.for([
  ['BF16', 30, 8],
  ['I8', 24, 16],
  ['I32', 26, 4],
  ['F64', 28, 2],
] as const)('a GGUF tensor of %s has the length of its type', async ([, type, elements]) => {
  const client = await connect();
  const load = (count: number) =>
    client.loadModule(vmfb, { parameters: { model: save(gguf(type, count)) } });
  const main = (await load(elements)).executable('main');
  expect(valuesOf(await main.run([floats(1, 1, 1, 1)]))).toEqual([[2, 3, 5, 7]]);
  await expect(load(elements - 1)).rejects.toEqual(failure('BAD_FILE', /shorter/));
  await expect(load(elements + 1)).rejects.toEqual(failure('BAD_FILE', /cut short/));
});

test('a parameter need not be aligned in its file', async () => {
  const parameters = { model: save(safetensors('w', WEIGHTS, 101)) };
  const main = (await (await connect()).loadModule(vmfb, { parameters })).executable('main');
  expect(valuesOf(await main.run([floats(1, 1, 1, 1)]))).toEqual([[2, 3, 5, 7]]);
});

test.for([
  ['Q8_1', 9, 32, 2 + 2 + 32],
  ['Q2_0', 42, 64, 2 + 64 / 4],
] as const)(
  'a GGUF block of %s has the bytes that ggml gives it',
  async ([, type, elements, bytes]) => {
    const client = await connect();
    const load = (count: number, length: number) => {
      const file = padded(128 + length, gguf(type, count));
      return client.loadModule(vmfb, { parameters: { model: save(file) } });
    };
    const main = (await load(elements, bytes)).executable('main');
    expect(valuesOf(await main.run([floats(1, 1, 1, 1)]))).toEqual([[2, 3, 5, 7]]);
    await expect(load(elements, bytes - 1)).rejects.toEqual(failure('BAD_FILE', /cut short/));
    await expect(load(elements + 1, bytes)).rejects.toEqual(failure('BAD_FILE', /whole blocks/));
  },
);

test('a scope may have several files, and a saved executable finds them again', async () => {
  const client = await connect();
  const parameters = { model: [save(safetensors('other')), save(gguf())] };
  const executable = await client.compile({ format: 'vmfb', source: vmfb }, { parameters });
  const loaded = await client.loadExecutable(await executable.serialize());
  expect(valuesOf(await loaded.run([floats(1, 1, 1, 1)]))).toEqual([[2, 3, 5, 7]]);
});

test('what is missing is named', async () => {
  const client = await connect();
  const load = (parameters) => expect(client.loadModule(vmfb, { parameters })).rejects;
  await load(undefined).toEqual(failure('NOT_FOUND', /parameter "w".*scope "model"/));
  await load({ model: save(safetensors('other')) }).toEqual(failure('NOT_FOUND', /parameter "w"/));
  await load({ model: join(scratch(), 'absent') }).toEqual(failure('NOT_FOUND', /absent/));
  await load({ model: save(safetensors('w', WEIGHTS.subarray(8))) }).toEqual(
    failure('BAD_FILE', /`w`/),
  );
  await load({ model: scratch() }).toEqual(failure('BAD_FILE', /not a regular file/));
  await load('weights.irpa').toEqual(failure('INVALID_ARGUMENT', /by scope/));
});
