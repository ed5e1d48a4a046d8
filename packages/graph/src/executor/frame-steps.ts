import type { Client } from '@tensorport/core';
import { within } from '../errors.js';
import { Frame } from './frame.js';
import { runOnHost } from './host-step.js';
import type { FrameStep } from './plan.js';
import { runOnSequence } from './sequence-operations.js';

/** Takes the step's inputs from `frame`, and puts its outputs there. */
export async function runFrameStep(
  { label, operation, inputs, outputs }: FrameStep,
  frame: Frame,
  client: Client,
  signal: AbortSignal | undefined,
): Promise<void> {
  using own = new Frame(frame.texts);
  for (const name of inputs) own.set(name, frame.take(name));
  try {
    if (operation.kind === 'host') {
      const tensors = inputs.map((name) => own.tensor(name));
      await runOnHost(operation, tensors, outputs, { frame, client, signal });
    } else {
      frame.set(outputs[0] as string, await runOnSequence(operation, inputs, own, client, signal));
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw within(label, error);
  }
}
