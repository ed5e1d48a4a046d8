// Turns the values that a run leaves in its frame into what the caller gets.

import type { Tensor } from '@tensorport/core';
import { blocking, disposableTogether, inSlices, paced } from '@tensorport/core/backend';
import { badFile, quote } from '../errors.js';
import type { Frame } from '../executor/frame.js';
import { download } from '../executor/host-step.js';
import type { Port } from '../executor/plan.js';
import { checkTextCount, type Texts } from '../executor/texts.js';
import type { ModelMap, ModelValue, TextTensor } from '../values.js';
import { keysOf } from './signature.js';

const ENTRIES_PER_STEP = 2048;

type Results = Record<string, ModelValue> & Disposable;

export async function resultsOf(
  outputs: readonly Port[],
  frame: Frame,
  signal: AbortSignal | undefined,
): Promise<Results> {
  const ports = [...new Map(outputs.map((port) => [port.name, port])).values()];
  // What may fail comes before any handle is made.
  const copies = new Map<Port, ModelValue>();
  for (const port of ports) {
    if (port.form?.keys || port.form?.isText) copies.set(port, await copyOf(port, frame, signal));
  }
  return disposableTogether(
    Object.fromEntries(ports.map((port) => [port.name, copies.get(port) ?? handleOf(port, frame)])),
  );
}

function handleOf({ name }: Port, frame: Frame): ModelValue {
  const { tensor, sequence } = frame.get(name);
  if (sequence) return disposableTogether(sequence.items.map((item) => item.clone()));
  return tensor?.clone() ?? null;
}

async function copyOf(port: Port, frame: Frame, signal?: AbortSignal): Promise<ModelValue> {
  if (port.form?.keys) return mapsOf(port, frame, signal);
  const { tensor, sequence } = frame.get(port.name);
  if (!sequence) return tensor ? textOf(tensor, frame, signal) : null;
  const items: TextTensor[] = [];
  for (const item of sequence.items) items.push(await textOf(item, frame, signal));
  return items;
}

async function textOf(codes: Tensor, { texts }: Frame, signal?: AbortSignal): Promise<TextTensor> {
  return new Strings(codes.shape, await paced(texts.decode(await download(codes, signal)), signal));
}

/** Like `textOf`, for a few codes on the host. It takes them over. */
export function textOfSync(codes: Tensor, texts: Texts): TextTensor {
  using taken = codes;
  return new Strings(taken.shape, blocking(texts.decode({ data: taken.readSync() })));
}

/** A sequence of maps has one vector of keys, and a row of values for each map. */
async function mapsOf(
  { name, form = {} }: Port,
  frame: Frame,
  signal?: AbortSignal,
): Promise<ModelMap | ModelMap[]> {
  const read = async (tensor: Tensor, isText = false): Promise<ArrayLike<string | bigint>> =>
    isText
      ? (await textOf(tensor, frame, signal)).data
      : (tensor.read({ signal }) as Promise<ArrayLike<bigint>>);
  const rows = frame.tensor(name);
  if (rows.shape.length !== (form.isSequence ? 2 : 1)) {
    throw badFile(`the output ${quote(name)} does not come to the type that it declares`);
  }
  const keys = await read(frame.tensor(keysOf(name)), form.keys === 'string');
  const values = await read(rows, form.isText);
  checkTextCount(values.length, `entries in the maps of ${quote(name)}`);
  const count = form.isSequence ? (rows.shape[0] as number) : 1;
  const maps: ModelMap[] = [];
  const fill = (start: number, end: number): void => {
    for (let at = start; at < end; at++) {
      if (at % keys.length === 0) maps.push(new Map());
      maps.at(-1)?.set(keys[at % keys.length] as bigint, values[at] as bigint);
    }
  };
  await paced(inSlices(count * keys.length, ENTRIES_PER_STEP, fill), signal);
  return form.isSequence ? maps : (maps[0] ?? new Map());
}

class Strings implements TextTensor {
  readonly dtype = 'string';

  constructor(
    readonly shape: readonly number[],
    readonly data: readonly string[],
  ) {}

  async read(): Promise<string[]> {
    return this.readSync();
  }

  readSync(): string[] {
    return this.data.slice();
  }

  dispose(): void {}

  [Symbol.dispose](): void {}
}
