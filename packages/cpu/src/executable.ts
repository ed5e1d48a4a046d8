import type { TensorSpec } from '@tensorport/core';
import {
  type DriverBriefRun,
  type DriverExecutable,
  type DriverOutput,
  giveWay,
  onAbort,
  type RunBytes,
  type RunRequest,
  type TensorType,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle, ClientHandle, Output, ProgramHandle, Request } from './addon.js';
import { Parcel } from './parcel.js';
import { writePayload } from './payload.js';
import type { Signature } from './program/signature.js';
import { StepTimer } from './step-timer.js';
import { listTensors } from './tensor-list.js';

type Tensor = DriverOutput<BufferHandle>;
type Planned = Omit<Tensor, 'allocation'>;

/** Where each part of the addon's `measure` lies. */
const AT = { outputBytes: 0, temporaryBytes: 1, brevity: 2, outputs: 3 } as const;
const BREVITY = { none: 0, likely: 1, certain: 2 } as const;

let lastRunId = 0;

/** What an executable is, besides its native program. */
export interface Description extends Signature {
  readonly source: string;
  readonly features: readonly string[];
}

/** A loaded program of steps. */
export class CpuDriverExecutable implements DriverExecutable<BufferHandle> {
  readonly parameters: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
  readonly features: readonly string[];
  readonly #addon: Addon;
  readonly #client: ClientHandle;
  readonly #program: ProgramHandle;
  readonly #source: string;
  readonly #timer: StepTimer;
  /** Of the request that was measured last. */
  readonly #measures: Float64Array;
  /** The calls of `run` that have no outputs yet. */
  #unfinished = 0;

  constructor(addon: Addon, client: ClientHandle, program: ProgramHandle, given: Description) {
    this.#addon = addon;
    this.#client = client;
    this.#program = program;
    this.#source = given.source;
    this.#timer = new StepTimer(addon, program);
    this.parameters = given.parameters;
    this.outputs = given.outputs;
    this.features = given.features;
    const axes = given.outputs.reduce((sum, { shape }) => sum + shape.length, 0);
    this.#measures = new Float64Array(AT.outputs + given.outputs.length + axes);
  }

  measureRun(request: RunRequest<BufferHandle>): RunBytes {
    this.#measure(request);
    return {
      outputBytes: this.#measures[AT.outputBytes] as number,
      temporaryBytes: this.#measures[AT.temporaryBytes] as number,
    };
  }

  async run(request: RunRequest<BufferHandle>): Promise<Tensor[]> {
    let native = this.#measure(request);
    const planned = this.#plannedOutputs();
    const brevity = this.#measures[AT.brevity];
    let buffers: Output[];
    this.#unfinished++;
    try {
      if (brevity === BREVITY.likely) {
        // Runs that come together gain from the pool, and by then each of them has been counted.
        await undefined;
        request.signal?.throwIfAborted();
        native = this.#requestFor(request);
      }
      const isAlone = this.#unfinished === 1;
      this.#timer.beforeRun();
      buffers =
        brevity === BREVITY.certain || (brevity === BREVITY.likely && isAlone)
          ? this.#addon.runSync(...native)
          : await this.#runOnPool(native, request.signal);
    } finally {
      this.#unfinished--;
    }
    this.#timer.afterRun();
    // Neither a loop of brief runs nor the callers of a whole batch may keep the event loop.
    await giveWay();
    return describe(buffers, planned);
  }

  runSync(request: RunRequest<BufferHandle>): Tensor[] {
    const native = this.#measure(request);
    this.#timer.beforeRun();
    const outputs = describe(this.#addon.runSync(...native), this.#plannedOutputs());
    this.#timer.afterRun();
    return outputs;
  }

  prepareBrief(types: readonly TensorType[], mostBytes: number): DriverBriefRun<BufferHandle> {
    const parcel = new Parcel(types, this.outputs.length, mostBytes);
    let planned: readonly Planned[] = [];
    let measured = new Float64Array(0);
    let isRefused = false;
    return (arrays) => {
      if (isRefused) return undefined;
      parcel.pack(arrays);
      this.#timer.beforeRun();
      const run = this.#addon.runParcel(this.#client, this.#program, parcel.bytes, this.#measures);
      isRefused = run === false;
      if (isRefused) return undefined;
      if (this.#measures.some((number, at) => number !== measured[at])) {
        measured = this.#measures.slice();
        planned = this.#plannedOutputs();
        for (const { shape } of planned) Object.freeze(shape);
      }
      const own = planned;
      const finish = (buffers?: readonly BufferHandle[]): Tensor[] => {
        this.#timer.afterRun();
        return own.map(({ dtype, shape }, at) => ({
          dtype,
          shape,
          allocation: buffers?.[at] ?? parcel.output(at),
        }));
      };
      return typeof run === 'boolean' ? finish() : run.then(finish);
    };
  }

  async serialize(): Promise<Uint8Array> {
    return writePayload(this.#source);
  }

  release(): void {
    this.#addon.release(this.#program);
  }

  /** It lasts until the next. */
  #requestFor({ inputs, reusable }: RunRequest<BufferHandle>): Request {
    return [this.#client, this.#program, listTensors(inputs, reusable)];
  }

  #measure(request: RunRequest<BufferHandle>): Request {
    const native = this.#requestFor(request);
    this.#addon.measure(...native, this.#measures);
    return native;
  }

  #runOnPool(native: Request, signal: AbortSignal | undefined): Promise<Output[]> {
    const id = ++lastRunId;
    const running = this.#addon.run(...native, id);
    if (!signal) return running;
    return running.finally(onAbort(signal, () => this.#addon.abort(this.#client, id)));
  }

  #plannedOutputs(): Planned[] {
    let at = AT.outputs;
    const next = (): number => this.#measures[at++] as number;
    return this.outputs.map(({ dtype, shape }) => {
      const input = next();
      return { dtype, shape: shape.map(next), overwrites: input < 0 ? undefined : input };
    });
  }
}

function describe(buffers: readonly Output[], planned: readonly Planned[]): Tensor[] {
  return buffers.map((output, position) => {
    const { dtype, shape, overwrites } = planned[position] as Planned;
    if (typeof output === 'number') return { dtype, shape, allocation: output, overwrites };
    const [allocation, key, byteLength] = output;
    return { dtype, shape, allocation, shares: { key, byteLength } };
  });
}
