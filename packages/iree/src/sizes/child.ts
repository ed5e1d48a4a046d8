// The process that `probeTies` starts.

import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { type DType, TensorportError } from '@tensorport/core';
import { byteLengthOf, DTYPES, elementCount, type TensorType } from '@tensorport/core/backend';
import { type BufferHandle, type ClientHandle, openAddon } from '../addon.js';
import { Bytecode, findFunction } from '../bytecode.js';
import { elementTypeOf } from '../element-types.js';
import { type Signature, signatureOf } from '../signature.js';
import { findTies, SCRATCH, type Trial } from './experiments.js';
import type { Assignment, Report } from './probe.js';

/** An input is followed by this many times its own length, and a little more. */
const MARGIN = { times: 3, bytes: 2 ** 16 } as const;

/**
 * A trial has several rounds, since a sum, a minimum and a maximum each ignore some value. A round
 * gives a byte for the data and one for the fence. A float repeats it, which makes data near 0.01 and
 * fences of 0, 1e36 and NaN. Integers stay small, because they may be indices.
 */
const ROUNDS = [
  { float: [0x3c, 0], integer: [1, 0], bool: [1, 0] },
  { float: [0x3c, 0x7b], integer: [2, 3], bool: [0, 1] },
  { float: [0x3c, 0xff], integer: [0, 1], bool: [1, 0] },
] as const;

type Round = (typeof ROUNDS)[number];

/** Neighbouring inputs get different floats, or a read from one's temporary into another's would pass. */
function elementOf(dtype: DType, round: Round, input: number, isFence = false): Buffer {
  const { kind, bits } = DTYPES[dtype];
  const element = Buffer.alloc(Math.ceil(bits / 8));
  if (kind === 'float' || kind === 'complex') {
    return element.fill(isFence ? round.float[1] : round.float[0] + (input % 4));
  }
  return element.fill(round[kind === 'bool' ? 'bool' : 'integer'][isFence ? 1 : 0], 0, 1);
}

/** Runs the functions of one module on made-up inputs. */
class Bench {
  readonly #addon = openAddon();

  constructor(
    readonly client: ClientHandle,
    readonly bytecode: Bytecode,
    readonly assignment: Assignment,
  ) {}

  async start(): Promise<void> {
    const { parameters, constants } = this.assignment;
    const buffers = constants.map((type) =>
      this.#upload(type, elementOf(type.dtype, ROUNDS[0], 0)),
    );
    await this.bytecode.start(parameters, buffers);
    for (const handle of buffers) this.#addon.release(handle);
  }

  async examine(name: string): Promise<void> {
    const addon = this.#addon;
    const exported = findFunction(this.bytecode.exports, name);
    const signature = signatureOf(exported);
    // A copy of an input would lose what follows it.
    const callee = this.bytecode.openFunction(exported, signature, false);
    const run = (inputs: BufferHandle[]) => addon.run(callee, inputs, [], undefined);
    await report({ name });
    const attempt = (trial: Trial) => this.#attempt(signature, run, trial).catch(ignoreCoded);
    for await (const tie of findTies(signature.inputs, attempt)) await report({ tie });
  }

  async #attempt(
    signature: Signature,
    run: (inputs: BufferHandle[]) => Promise<BufferHandle[]>,
    { shapes, fenced, restarts }: Trial,
  ): Promise<string> {
    const addon = this.#addon;
    const digest = createHash('sha256');
    if (restarts) await this.start();
    for (const round of ROUNDS) {
      addon.fillScratch(fenced.includes(SCRATCH) ? round.float[1] : 0);
      using held = new Handles();
      const inputs = signature.inputs.map(({ dtype, shape: declared }, at) => {
        const type = { dtype, shape: shapes[at] ?? [] };
        const isFixed = declared.every((size) => typeof size === 'number');
        const margin = isFixed ? undefined : elementOf(dtype, round, at, fenced.includes(at));
        return this.#upload(type, elementOf(dtype, round, at), margin);
      });
      held.push(...inputs);
      const outputs = await run(inputs);
      held.push(...outputs);
      for (const [at, { dtype }] of signature.outputs.entries()) {
        const output = outputs[at] as BufferHandle;
        const shape = addon.shapeOf(output);
        const bytes = await addon.download(output, 0, byteLengthOf(dtype, elementCount(shape)));
        digest.update(`[${shape}]`).update(bytes);
      }
    }
    return digest.digest('hex');
  }

  #upload({ dtype, shape }: TensorType, element: Buffer, margin?: Buffer): BufferHandle {
    const length = byteLengthOf(dtype, elementCount(shape));
    const parts = [Buffer.alloc(length, element)];
    if (margin) parts.push(Buffer.alloc(MARGIN.times * length + MARGIN.bytes, margin));
    return this.#addon.upload(this.client, elementTypeOf(dtype), shape, Buffer.concat(parts));
  }
}

class Handles extends Array<BufferHandle> implements Disposable {
  [Symbol.dispose](): void {
    for (const handle of this) openAddon().release(handle);
  }
}

function ignoreCoded(error: unknown): undefined {
  if (error instanceof TensorportError) return undefined;
  throw error;
}

/** Resolves once the message is on its way, since the next run may end the process. */
function report(message: Report): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

async function main(assignment: Assignment): Promise<void> {
  const addon = openAddon();
  addon.fillScratch(0);
  const vmfb = await buffer(process.stdin);
  const { handle } = await addon.createClient(assignment.driver, assignment.device, 1);
  const bench = new Bench(handle, await Bytecode.open(addon, handle, vmfb, undefined), assignment);
  await bench.start();
  for (const name of assignment.functions) await bench.examine(name);
}

// Runs are on another thread, so this also comes while one never ends.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
main(JSON.parse(process.argv[2] ?? '') as Assignment)
  .catch(ignoreCoded)
  .then(() => process.disconnect());
