import type { Tensor } from '@tensorport/core';
import { elementCount, paced, quote, SLICE_BYTES } from '@tensorport/core/backend';
import type { AnyModel, Feed, ModelValue } from '@tensorport/onnx';
import { readValue } from '@tensorport/onnx/tools';
import { isCarried } from './datatypes.js';
import type { AnyTensor } from './read-tensor.js';
import { type InferRequest, readRequest } from './request.js';
import { type Answered, type ResponseParts, writeResponse } from './response.js';
import { wrong } from './wrong.js';

/** The most elements that a response gives as JSON. */
const MAX_JSON_ELEMENTS = 1 << 24;

/** Runs a model on a request's body, and gives the response's, which starts with `fields`. */
export async function infer(
  model: AnyModel,
  body: readonly [json: Buffer, binary: Buffer],
  fields: object,
  signal: AbortSignal,
): Promise<ResponseParts> {
  const request = await paced(readRequest(...body), signal);
  const wanted = wantedOutputs(model, request);
  using values = await run(model, request.feeds, [...wanted.keys()], signal);
  const answered: Answered[] = [];
  let jsonElements = 0;
  for (const [name, isBinary] of wanted) {
    const value = values[name] as Tensor | null;
    // The protocol has no form for an optional that is empty.
    if (value === null) continue;
    if (!isBinary) jsonElements += elementCount(value.shape);
    if (jsonElements > MAX_JSON_ELEMENTS) {
      throw wrong(
        `the outputs have more than ${MAX_JSON_ELEMENTS} elements. Ask for them in binary.`,
      );
    }
    answered.push({ name, isBinary, tensor: (await readValue(value, { signal })) as AnyTensor });
  }
  return paced(writeResponse({ ...fields, id: request.id }, answered), signal);
}

/** A request that names no outputs gets all that the protocol can hold. */
function wantedOutputs(
  model: AnyModel,
  { outputs, isBinary }: InferRequest,
): ReadonlyMap<string, boolean> {
  const all = new Map(model.outputs.filter(isCarried).map(({ name }) => [name, isBinary]));
  const wanted = outputs.size > 0 || all.size === 0 ? outputs : all;
  const unheld = model.outputs.find(
    ({ name }) => !all.has(name) && (wanted.size === 0 || wanted.has(name)),
  );
  if (unheld) throw wrong(`the protocol has no form for the type of output ${quote(unheld.name)}.`);
  return wanted;
}

/** `model.run` copies host tensors with no pause, so large ones go to the device first. */
async function run(
  model: AnyModel,
  given: InferRequest['feeds'],
  outputs: readonly string[],
  signal: AbortSignal,
): Promise<Record<string, ModelValue> & Disposable> {
  const feeds = new Map<string, Feed>(given);
  const placed: Tensor[] = [];
  try {
    for (const [name, host] of given) {
      if (host.dtype === 'string' || host.data.byteLength < SLICE_BYTES) continue;
      const tensor = await model.client.tensor(host, { signal });
      placed.push(tensor);
      feeds.set(name, tensor);
    }
    return await model.run(Object.fromEntries(feeds), { outputs, signal });
  } finally {
    for (const tensor of placed) tensor.dispose();
  }
}
