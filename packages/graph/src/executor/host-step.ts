import type { Client, HostTensor, Tensor } from '@tensorport/core';
import { paced } from '@tensorport/core/backend';
import { badFile, quote } from '../errors.js';
import type { Frame } from './frame.js';
import type { HostOperation } from './plan.js';

export async function download(tensor: Tensor, signal?: AbortSignal): Promise<HostTensor> {
  const { dtype, shape } = tensor;
  return { dtype, shape, data: await tensor.read({ signal }) } as HostTensor;
}

/** Computes in JavaScript, and puts the results in `frame`. One whose name is empty is dropped. */
export async function runOnHost(
  { compute }: HostOperation,
  inputs: readonly Tensor[],
  outputs: readonly string[],
  { frame, client, signal }: { frame: Frame; client: Client; signal: AbortSignal | undefined },
): Promise<void> {
  const hosts = await Promise.all(inputs.map((tensor) => download(tensor, signal)));
  const results = await paced(await compute(hosts, frame.texts), signal);
  for (const [at, name] of outputs.entries()) {
    if (name === '') continue;
    const result = results[at];
    if (!result) throw badFile(`it has no output ${at} to give ${quote(name)}`);
    frame.hold(name, await client.tensor(result, { copy: 'if-needed', signal }));
  }
}
