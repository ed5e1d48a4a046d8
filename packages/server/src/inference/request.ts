import { TensorportError } from '@tensorport/core';
import { checkShape, MAX_RANK, messageOf, quote, type Steps } from '@tensorport/core/backend';
import { type Json, parseJsonText } from '@tensorport/onnx/tools';
import * as v from 'valibot';
import { Refusal } from '../http/refusal.js';
import { DATATYPES, type Datatype } from './datatypes.js';
import { type AnyTensor, decodeUtf8, tensorFromBytes, tensorFromJson } from './read-tensor.js';
import { wrong } from './wrong.js';

/** What a request asks of a model. */
export interface InferRequest {
  readonly id: string | undefined;
  readonly feeds: ReadonlyMap<string, AnyTensor>;
  /** Whether each is wanted in binary, by name. None stands for all. */
  readonly outputs: ReadonlyMap<string, boolean>;
  /** For the outputs of a request that names none. */
  readonly isBinary: boolean;
}

/** Each bounds what is checked with no pause. */
const MAX_TENSORS = 1024;
const MAX_MEMBERS = 64;

/** Parsed values live on the heap, where neither growing an array nor collecting it can pause. */
const MAX_VALUES = 1 << 21;

const members = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.pipe(
    v.instance(Map<string, unknown>, 'Expected an object'),
    v.maxSize(MAX_MEMBERS),
    v.transform((map): unknown => Object.fromEntries(map)),
    v.object(entries),
  );

const list = <Item extends v.GenericSchema>(item: Item, most: number) =>
  v.pipe(
    v.custom<unknown>(
      (json) => Array.isArray(json) && json.length <= most,
      `Expected an array of up to ${most}`,
    ),
    v.array(item),
  );

const lacking = (extension: string) =>
  v.optional(v.never(`This server lacks the ${extension} extension`));

const size = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const Input = members({
  name: v.string(),
  shape: list(size, MAX_RANK),
  datatype: v.picklist(Object.keys(DATATYPES) as Datatype[]),
  data: v.optional(v.unknown()),
  parameters: v.nullish(
    members({ binary_data_size: v.optional(size), shared_memory_region: lacking('shared memory') }),
  ),
});

const Output = members({
  name: v.string(),
  parameters: v.nullish(
    members({
      binary_data: v.optional(v.boolean()),
      shared_memory_region: lacking('shared memory'),
      classification: lacking('classification'),
    }),
  ),
});

const Header = members({
  id: v.nullish(v.string()),
  inputs: list(Input, MAX_TENSORS),
  outputs: v.nullish(list(Output, MAX_TENSORS)),
  parameters: v.nullish(
    members({ binary_data_output: v.optional(v.boolean()), sequence_id: lacking('sequence') }),
  ),
});

type Input = v.InferOutput<typeof Input>;

/** Reads a request's JSON, and the binary data that follows it. */
export function* readRequest(json: Buffer, binary: Buffer): Steps<InferRequest> {
  const text = decodeUtf8(json, 'the JSON').replace(/^\uFEFF/, '');
  const parsed = yield* parseJsonText(text, refuseJson, MAX_VALUES);
  const checked = v.safeParse(Header, parsed, { abortEarly: true });
  if (!checked.success) {
    const [issue] = checked.issues;
    throw wrong(`${v.getDotPath(issue) ?? 'the body'}: ${issue.message.slice(0, 300)}.`);
  }
  const { id, inputs, outputs, parameters } = checked.output;
  const isBinary = parameters?.binary_data_output ?? false;
  const wanted = new Map<string, boolean>();
  for (const { name, parameters } of outputs ?? []) {
    if (wanted.has(name)) throw wrong(`output ${quote(name)} comes twice.`);
    wanted.set(name, parameters?.binary_data ?? isBinary);
  }
  return {
    id: id ?? undefined,
    feeds: yield* readFeeds(inputs, binary),
    outputs: wanted,
    isBinary,
  };
}

function refuseJson(problem: string, limit?: string): Refusal {
  return new Refusal(limit === 'size' ? 413 : 400, `The JSON ${problem}.`);
}

function* readFeeds(inputs: readonly Input[], binary: Buffer): Steps<Map<string, AnyTensor>> {
  const stated = inputs.reduce((sum, input) => sum + (input.parameters?.binary_data_size ?? 0), 0);
  if (stated !== binary.length) {
    throw wrong(
      `the inputs state ${stated} bytes of binary data, but ${binary.length} follow the JSON.`,
    );
  }
  const feeds = new Map<string, AnyTensor>();
  let at = 0;
  for (const input of inputs) {
    if (feeds.has(input.name)) throw wrong(`input ${quote(input.name)} comes twice.`);
    const length = input.parameters?.binary_data_size;
    const bytes = length === undefined ? undefined : binary.subarray(at, at + length);
    at += length ?? 0;
    try {
      feeds.set(input.name, yield* readInput(input, bytes));
    } catch (error) {
      if (!(error instanceof TensorportError) || error.code === 'OUT_OF_MEMORY') throw error;
      throw wrong(`input ${quote(input.name)}: ${messageOf(error)}`);
    }
  }
  return feeds;
}

function readInput({ datatype, shape, data }: Input, bytes: Buffer | undefined): Steps<AnyTensor> {
  const type = { dtype: DATATYPES[datatype], shape: checkShape(shape, 'it') };
  if ((data === undefined) === (bytes === undefined)) {
    throw wrong('it must have either "data" or the parameter "binary_data_size".');
  }
  return bytes ? tensorFromBytes(type, bytes) : tensorFromJson(type, data as Json);
}
