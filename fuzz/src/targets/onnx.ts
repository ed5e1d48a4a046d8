import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { type Client, createClient, type HostTensor, TensorportError } from '@tensorport/core';
import { arrayOver, elementCount, isBytes, paced } from '@tensorport/core/backend';
import { loadModel, type Model } from '@tensorport/onnx';
import pjrt from '@tensorport/pjrt';
import { Message, readTensor } from '@tensorport/weights-mmap/onnx';
import { mutateBytes } from '../mutate/bytes.js';
import { FEED, mutateModel } from '../mutate/onnx.js';
import { decode } from '../mutate/protobuf.js';
import type { Target } from '../target.js';

const GRAPH = 7;
/** A program with a larger value is compiled, but not run: a run cannot be stopped. */
const MAX_RUN_ELEMENTS = 2 ** 22;
/** A model may loop for ever. It must then heed its signal. */
const PATIENCE_MILLISECONDS = 3000;

/** The models that the ONNX package's tests build, which the script `collect` gathers. */
function sampleModels(): Buffer[] {
  const packed = readFileSync(new URL('../../samples/onnx.br', import.meta.url));
  const { fields } = decode(brotliDecompressSync(packed), 'list', {});
  return fields.map(({ value }) => value).filter(Buffer.isBuffer);
}

/** Reads, traces and writes StableHLO, and stops before the compiler. */
export const onnx: Target = modelTarget(async () => {
  throw new Stopped();
});

/** Also compiles and runs on PJRT. */
export const onnxRun: Target = modelTarget(async (compile, program, options) => {
  const executable = await compile(program, options);
  const types = String(program.source).match(/(?<=tensor<)[\dx]+(?=x)/g) ?? [];
  const isLarge = (type: string): boolean =>
    elementCount(type.split('x').map(Number)) > MAX_RUN_ELEMENTS;
  if (!types.some(isLarge)) return executable;
  executable.dispose();
  throw new Stopped();
});

type Compile = Client['compile'];
type Interception = (compile: Compile, ...call: Parameters<Compile>) => ReturnType<Compile>;

function modelTarget(intercept: Interception): Target {
  let client: Client | undefined;
  return {
    samples: sampleModels,
    mutate: (sample, random, donor) =>
      random.oneIn(10) ? mutateBytes(sample, random) : mutateModel(sample, donor, random),
    async read(input) {
      client ??= await interceptedClient(intercept);
      await using model = await loadModel(input, { client, seed: 1 });
      const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
      await call(model, input, signal).catch((error: unknown) => {
        if (error !== signal.reason && !(error instanceof Stopped)) throw error;
      });
    },
  };
}

async function interceptedClient(intercept: Interception): Promise<Client> {
  const client: Client = await createClient(pjrt, { threads: 1 });
  const compile = client.compile.bind(client);
  client.compile = (program, options) => intercept(compile, program, options);
  return client;
}

/** The fuzzer's own refusal to go on with a program. */
class Stopped extends TensorportError {
  constructor() {
    super('UNSUPPORTED', 'the fuzzer goes no further.');
  }
}

/** Runs the call that the file holds, or only compiles for it if a tensor has no bytes. */
async function call(model: Model, file: Buffer, signal: AbortSignal): Promise<void> {
  const shapes = new Map<string, readonly number[]>();
  const feeds = new Map<string, HostTensor>();
  for (const tensor of Message.of(file).message(GRAPH)?.messages(FEED) ?? []) {
    const { name, dtype, shape, data } = await paced(readTensor(tensor));
    shapes.set(name, shape);
    if (!dtype || !isBytes(data)) continue;
    feeds.set(name, { dtype, shape, data: arrayOver(dtype, data) } as HostTensor);
  }
  if (feeds.size < shapes.size) return model.warmUp([Object.fromEntries(shapes)], { signal });
  using outputs = await model.run(Object.fromEntries(feeds), { signal });
  for (const output of Object.values(outputs)) await output.read({ signal });
}
