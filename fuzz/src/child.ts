// The process that reads inputs. It may crash or hang, and the sandbox then starts another.

import { inspect } from 'node:util';
import { TensorportError } from '@tensorport/core';
import type { Outcome, Request } from './sandbox.js';
import { TARGETS } from './targets/index.js';

// A valid model may ask for all the memory there is. As in a container, it is then refused within the
// sandbox's cap.
process.constrainedMemory = () => 2 ** 29;

const folder = process.argv[2] as string;

async function outcomeOf({ target, input }: Request): Promise<Outcome> {
  try {
    await TARGETS[target].read(Buffer.from(input), folder);
    return { verdict: 'read' };
  } catch (error) {
    const isCoded = error instanceof TensorportError && error.code !== 'INTERNAL';
    return isCoded
      ? { verdict: error.code, detail: error.detail }
      : { verdict: 'fault', detail: inspect(error) };
  }
}

process.on('message', async (request: Request) => process.send?.(await outcomeOf(request)));
process.on('disconnect', () => process.exit());
