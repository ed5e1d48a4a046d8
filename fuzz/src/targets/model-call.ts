import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { type Client, createClient, type HostTensor, TensorportError } from '@tensorport/core';
import { arrayOver, isBytes, paced } from '@tensorport/core/backend';
import { loadModel, type Model } from '@tensorport/onnx';
import { Message, readTensor } from '@tensorport/weights-mmap/onnx';
import { FEED } from '../mutate/onnx.js';
import { decode } from '../mutate/protobuf.js';

const GRAPH = 7;
/** A model may loop for ever. It must then heed its signal. */
const PATIENCE_MILLISECONDS = 3000;

/** The models that the ONNX package's tests build, which the script `collect` gathers. */
export function sampleModels(): Buffer[] {
  const packed = readFileSync(new URL('../../samples/onnx.br', import.meta.url));
  const { fields } = decode(brotliDecompressSync(packed), 'list', {});
  return fields.map(({ value }) => value).filter(Buffer.isBuffer);
}

export type Compile = Client['compile'];
/** Takes the place of a client's `compile`. */
export type Interception = (compile: Compile, ...call: Parameters<Compile>) => ReturnType<Compile>;

/** Loads a model on `backend`, and makes the call that its file holds. */
export function modelReader(
  backend: string,
  intercept: Interception,
): (input: Buffer) => Promise<void> {
  let client: Client | undefined;
  return async (input) => {
    client ??= await interceptedClient(backend, intercept);
    await using model = await loadModel(input, { client, seed: 1 });
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    await call(model, input, signal).catch((error: unknown) => {
      if (error !== signal.reason && !(error instanceof Stopped)) throw error;
    });
  };
}

async function interceptedClient(backend: string, intercept: Interception): Promise<Client> {
  const client = await createClient(backend, { threads: 1 });
  const compile = client.compile.bind(client);
  client.compile = (program, options) => intercept(compile, program, options);
  return client;
}

/** The fuzzer's own refusal to go on with a program. */
export class Stopped extends TensorportError {
  constructor() {
    super('UNSUPPORTED', 'the fuzzer goes no further.');
  }
}

/** Runs the call that the file holds, or only warms up for it if a tensor has no bytes. */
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
