// What the backends read from programs and modules, in TypeScript. No runtime is started.

import { paced, readStableHlo } from '@tensorport/core/backend';
import { readPayload as readCudaPayload } from '../../../packages/cuda/dist/payload.js';
import { kernelsIn } from '../../../packages/cuda/dist/signature.js';
import { readPayload } from '../../../packages/iree/dist/payload.js';
import { signatureOf as ireeSignatureOf } from '../../../packages/iree/dist/signature.js';
import { checkVmfb } from '../../../packages/iree/dist/vmfb.js';
import type { NativeExecutable } from '../../../packages/pjrt/dist/addon.js';
import { signatureOf as pjrtSignatureOf } from '../../../packages/pjrt/dist/signature.js';
import { mutateBytes } from '../mutate/bytes.js';
import { mutateJson } from '../mutate/json.js';
import { decode, encode, type Message, message, mutateFields } from '../mutate/protobuf.js';
import { mutateText } from '../mutate/text.js';
import type { Target } from '../target.js';
import { sampleCubin } from './cubin-sample.js';
import { ireePayload as samplePayload } from './saved.js';

function textTarget(sample: string, read: (text: string) => unknown): Target {
  return {
    samples: () => [Buffer.from(sample)],
    mutate: (bytes, random) => Buffer.from(mutateText(bytes.toString(), random)),
    read: (input) => read(input.toString()),
  };
}

async function spellOut(source: string | Uint8Array): Promise<Uint8Array> {
  return paced((await paced(readStableHlo(source))).spellOut([0, 1]));
}

export const stablehlo = textTarget(
  `func.func private @"twice"(%x: tensor<2xf32>) -> tensor<2xf32> { // Calls @nothing.
    %0 = stablehlo.custom_call @scale(%x) {note = "a \\"b\\""} : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
  func.func public @main(%a: tensor<2xf32> {} loc("a"), %b: tensor<i1>) -> tensor<2xf32> {
    %0 = call @twice(%a) : (tensor<2xf32>) -> tensor<2xf32>
    "func.return"(%0) : (tensor<2xf32>) -> ()
  }`,
  spellOut,
);

/** A portable artifact that jaxlib wrote, in which `@main` calls a function that compares integers. */
const ARTIFACT =
  'TUzvUg1TdGFibGVITE9fdjEuMC4wAAEbBQEFCwEDCwMJDxMXGwNJLQ0BFQsTExMTExMTExMDGQsLCw8TCw8LCwsLCwMNExMHFwcHAqUFDxcBAQEXAQMDFwEHAxcBBy0XAQeBFwEJBRcBAyMXAQOLFwEFBQMBIwcdEQMDHQ0DHyEdExMFBR0VHRcdGQkBBwspAwkJKQMJCx0RAwEDAxsBBIUFAVADAQcEdQMBCQNQBQMHBCkDBQsDAw8ACUYRBQMDAwEFBBMDAwNQBwcHBCsDBQsDAwkAB0YLCQMDBQEBBQQNAwMGAwEFAQC7GxEDCwkFBREXFREPCxFidWlsdGluAHZobG8AbW9kdWxlAGZ1bmNfdjEAcmV0dXJuX3YxAGNvbXBhcmVfdjEAY2FsbF92MQAtAGYAYS5iAG1haW4AAHByaXZhdGUACCsLBQEBCxsXFSMlAxkLFRcVGScFKSs=';

export const stablehloBytecode: Target = {
  samples: () => [Buffer.from(ARTIFACT, 'base64')],
  mutate: (sample, random) => mutateBytes(sample, random),
  read: spellOut,
};

const HLO = {
  module: { 4: 'program' },
  program: { 1: 'shape', 2: 'shape' },
  shape: { 4: 'shape', 5: 'layout' },
};

function sampleHlo(): Message {
  const layout = message([1, Buffer.of(1, 0)]);
  const matrix = message([2, 11n], [3, Buffer.of(2, 3)], [5, layout], [6, Buffer.of(0, 0)]);
  const tuple = message([2, 13n], [4, matrix], [4, message([2, 1n])]);
  return message([1, 'main'], [4, message([1, matrix], [2, tuple])]);
}

export const hlo: Target = {
  samples: () => [encode(sampleHlo())],
  mutate(sample, random) {
    if (random.oneIn(3)) return mutateBytes(sample, random);
    const module = decode(sample, 'module', HLO);
    random.apply([() => mutateFields(module, random)]);
    return encode(module);
  },
  read(program) {
    const executable: Partial<NativeExecutable> = {
      replicas: 1,
      partitions: 1,
      format: 'hlo',
      program,
    };
    return pjrtSignatureOf(executable as NativeExecutable, 'cpu');
  },
};

export const ireeSignature = textTarget(
  'sync func @main(%input0: tensor<?x4xf32>, %input1: i32) -> (%output0: tensor<2xi8> {iree.abi.encoding = tensor<2xui8>})',
  (declaration) => ireeSignatureOf({ name: 'main', declaration, convention: '0ri_r' }),
);

export const vmfb: Target = {
  samples() {
    const archive = Buffer.from(readPayload(samplePayload()).vmfb);
    return [archive, archive.subarray(archive.indexOf('IREE') - 8)];
  },
  mutate: (sample, random) => mutateBytes(sample, random),
  read: (input) => paced(checkVmfb(input)),
};

export const ireePayload: Target = {
  samples: () => [samplePayload()],
  mutate: (sample, random) => mutateBytes(sample, random),
  read: (input) => readPayload(input),
};

export const ptx = textTarget(
  `.version 8.0 // A comment.
  .target sm_90 /* Another. */ .file 1 "a.cu"
  .visible .entry scale(.param .u64 x, .param .f32 by, .param .align 4 .b8 pair[8]) { ret; }`,
  kernelsIn,
);

export const cubin: Target = {
  samples: () => [sampleCubin()],
  mutate: (sample, random) => mutateBytes(sample, random),
  read: (input) => kernelsIn(input),
};

export const cudaPayload: Target = {
  samples() {
    const inputs = [{ name: 'x', dtype: 'float32', shape: ['n', 2] }];
    const scalars = [{ dtype: 'int32', value: 'n' }];
    const grid = [{ product: ['n', 2], per: 64 }];
    const declaration = { inputs, outputs: inputs, scalars, grid, block: [64], sharedMemory: 0 };
    return [Buffer.from(JSON.stringify({ version: 1, name: 'scale', declaration, isText: true }))];
  },
  mutate: mutateJson,
  read: (header) => readCudaPayload(Buffer.concat([header, Buffer.from('\n.version 8.0')])),
};
