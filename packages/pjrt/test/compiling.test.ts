import type { Executable } from '@tensorport/core';
import { expect, test } from 'vitest';
import { connect, floats, identity, NEGATE, stablehlo } from './programs.js';

/** NEGATE as jaxlib 0.8.1's `serialize_portable_artifact_str` writes it for StableHLO 1.0.0. */
const NEGATE_BYTECODE = Buffer.from(
  'TUzvUg1TdGFibGVITE9fdjEuMC4wAAEZBQEFCQEDCwMHDxMXAysVBwENCxMTExMTAwkLCwsLAwcTFwcCUQUNFwEBARcBAwMXAQMjFwEDeRcBBQUDASMDHQ8dESkDCQURAwEDAQkESwUBUAMBBwQ7AwEFA1AFAwcEJwMFCwMDBwAFBgkDAQMBBwQLAwMGAwEFAQCFEwMLBRUVEQ8LEWJ1aWx0aW4AdmhsbwBtb2R1bGUAZnVuY192MQBuZWdhdGVfdjEAcmV0dXJuX3YxAC0AbWFpbgAACBUFBQEBCw0PDRET',
  'base64',
);

const T = 'tensor<2xf32>';

function calling(name: string, callee: string) {
  return `func.func ${name}(%x: ${T}) -> ${T} {
    %y = call ${callee}(%x) : (${T}) -> ${T}
    return %y : ${T}
  }\n`;
}

async function expectNegation(executable: Executable) {
  const [result] = await executable.run([floats([2], [1, -2])]);
  expect(await result.read()).toEqual(Float32Array.of(-1, 2));
}

test.for([
  ['text', NEGATE.source],
  ['text as bytes', Buffer.from(NEGATE.source)],
  ['bytecode', NEGATE_BYTECODE],
] as const)('compiles %s', async ([, source]) => {
  await expectNegation(await (await connect()).compile(stablehlo(source)));
});

test.for([
  ['an empty program', '', 'requires module with `main`'],
  ['text that is cut short', `func.func @main(%x: ${T}) {\n %y = stablehlo.add`, ':2:'],
  ['bytecode that is cut short', NEGATE_BYTECODE.subarray(0, 100), 'error'],
  ['a type error', `func.func @main(%x: ${T}) -> tensor<i1> { return %x : ${T} }`, 'tensor<i1>'],
  ['an unbounded size', identity('tensor<?xf32>').source, 'Unbounded dynamism'],
  ['too many elements', identity('tensor<10000000000x10000000000xf32>').source, 'overflow'],
  ['a public main with no body', `func.func @main(${T}) -> ${T}`, 'declaration'],
  ['a private main with no body', `func.func private @main(${T}) -> ${T}`, '@main has no body'],
  [
    'a callee with no body',
    `func.func private @f(${T}) -> ${T} // return\n${calling('@main', '@f')}`,
    '@f has no body',
  ],
  ['a recursive main', calling('@main', '@main'), '@main -> @main'],
  ['a recursive main as bytes', Buffer.from(calling('@"main"', '@main')), '@main -> @main'],
  [
    'mutual recursion',
    calling('@main', '@f') + calling('private @f', '@g') + calling('private @g', '@f'),
    '@main -> @f -> @g -> @f',
  ],
] as const)('%s is COMPILE_FAILED, and the client works afterwards', async ([, source, text]) => {
  const client = await connect();
  await expect(client.compile(stablehlo(source))).rejects.toMatchObject({
    code: 'COMPILE_FAILED',
    message: expect.stringContaining(text),
  });
  await expectNegation(await client.compile(NEGATE));
});

test('calls may nest 256 deep, where XLA ends the process at about 1,000', async () => {
  const nested = (depth: number) => {
    const name = (at: number) => (at === 0 ? '@main' : `private @f${at}`);
    const callers = Array.from({ length: depth - 1 }, (_, at) => calling(name(at), `@f${at + 1}`));
    return stablehlo(callers.join('') + String(NEGATE.source).replace('@main', name(depth - 1)));
  };
  const client = await connect();
  await expectNegation(await client.compile(nested(256)));
  for (const depth of [257, 20_000]) {
    await expect(client.compile(nested(depth))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  }
});

test('donatable marks the donors of bytecode', async () => {
  const executable = await (await connect()).compile(stablehlo(NEGATE_BYTECODE), {
    donatable: [0],
  });
  expect((await executable.memoryStats()).aliasedBytes).toBe(8);
  await expectNegation(executable);
});

test('a name in a comment or a string, or a second call, is no recursion', async () => {
  const source = `module @main {
    func.func public @main(%x: ${T}) -> ${T} attributes {note = "call @main \\" @main"} {
      // call @main
      %a = call @negate(%x) : (${T}) -> ${T}
      %b = call @negate(%a) : (${T}) -> ${T}
      %c = call @negate(%b) : (${T}) -> ${T}
      return %c : ${T}
    }
    ${String(NEGATE.source).replace('@main', 'private @negate')}
  }`;
  await expectNegation(await (await connect()).compile(stablehlo(source)));
});

test('a message that quotes a large program is cut', async () => {
  const source = `func.func @other() attributes {note = "${'x'.repeat(100_000)}"} { return }`;
  const error = await (await connect()).compile(stablehlo(source)).catch((thrown) => thrown);
  expect(error.message).toContain('requires module with `main`');
  expect(error.message.length).toBeLessThan(5000);
});

test('only main can be the entry point', async () => {
  const client = await connect();
  await expectNegation(await client.compile(NEGATE, { entryPoint: 'main' }));
  await expect(client.compile(NEGATE, { entryPoint: 'other' })).rejects.toMatchObject({
    code: 'UNSUPPORTED',
  });
});

test("loads the plugin's own serialized form as a pjrt-executable", async () => {
  const client = await connect();
  const saved = Buffer.from(await (await client.compile(NEGATE)).serialize());
  // The envelope's header starts at byte 48, after its length.
  const source = saved.subarray(48 + saved.readUInt32LE(44));
  const executable = await client.compile({ format: 'pjrt-executable', source });
  await expectNegation(executable);
  await expectNegation(await client.loadExecutable(await executable.serialize()));
});

test.for([
  ['text', 'hello', 'INVALID_ARGUMENT'],
  ['no bytes', new Uint8Array(0), 'INCOMPATIBLE_ARTIFACT'],
  ['other bytes', NEGATE_BYTECODE, 'INCOMPATIBLE_ARTIFACT'],
] as const)('refuses %s as a pjrt-executable', async ([, source, code]) => {
  const compiling = (await connect()).compile({ format: 'pjrt-executable', source });
  await expect(compiling).rejects.toMatchObject({ code });
});
