import { subscribe } from 'node:diagnostics_channel';
import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Client, Tensor } from '@tensorport/core';
import { loadModel, type Model } from '@tensorport/onnx';
import ort from 'onnxruntime-node';
import type { Settings, Verdict } from './case.js';
import { Draws } from './draws.js';
import { encoder, type Tokens, tokens } from './encoder.js';

const CALLERS = 64;
const ABORTING_SHARE = 0.1;
const [MOST_ROWS, MOST_LENGTH] = [6, 200];
/** Most calls are near a shape that moves on after so many, so that they merge, and variants go stale. */
const CALLS_PER_FASHION = 2000;
const FASHIONABLE_SHARE = 0.8;
/** These compile their own bucket first, which soon makes more variants than a model keeps. */
const WARMING_SHARE = 0.01;
const TOLERANCE = 1e-4;
const MOST_FAILURES = 10;

/** Many callers at once, with random shapes. Each result is compared with onnxruntime-node's. */
export async function callers(client: Client, { seconds, seed }: Settings): Promise<Verdict> {
  const bytes = encoder();
  const peer = await ort.InferenceSession.create(bytes, { intraOpNumThreads: 1 });
  const model = await loadModel(bytes, { client });
  const traffic = new Traffic(model, peer, seed);
  const compiles = new Map<string, number>();
  subscribe('tensorport:variant', (message) => {
    const { reason, error } = message as { reason: string; error: unknown };
    compiles.set(reason, (compiles.get(reason) ?? 0) + 1);
    if (error) traffic.failures.push(`a compile failed: ${error}`);
  });
  process.on('unhandledRejection', (error) => traffic.failures.push(`unhandled: ${error}`));

  const end = performance.now() + 1000 * seconds;
  const caller = async (): Promise<void> => {
    while (performance.now() < end && traffic.failures.length < MOST_FAILURES) await traffic.call();
  };
  await Promise.all(Array.from({ length: CALLERS }, caller));
  await model.dispose();
  await peer.release();
  const left = await bytesLeftOn(client);
  if (left > 0) traffic.failures.push(`${left} bytes stay on the device`);

  const reasons = Array.from(compiles, ([reason, count]) => `${count} ${reason}`).join(', ');
  return {
    figures: `${traffic.right} right, ${traffic.aborted} aborted; compiles: ${reasons || 'none'}`,
    failures: traffic.failures.slice(0, MOST_FAILURES),
  };
}

class Traffic {
  readonly failures: string[] = [];
  right = 0;
  aborted = 0;
  readonly #model: Model;
  readonly #peer: ort.InferenceSession;
  readonly #draws: Draws;
  #calls = 0;
  #fashion: readonly [rows: number, length: number] = [1, 1];
  /** That of the latest call. Aborts are spread over it, so they meet a call in every state. */
  #milliseconds = 100;

  constructor(model: Model, peer: ort.InferenceSession, seed: number) {
    this.#model = model;
    this.#peer = peer;
    this.#draws = new Draws(seed);
  }

  async call(): Promise<void> {
    const label = `call ${this.#calls}`;
    const feeds = tokens(this.#draws, ...this.#nextShape());
    const signal = this.#nextSignal();
    try {
      if (this.#draws.fraction() < WARMING_SHARE) await this.#warmUp(signal);
      const start = performance.now();
      using outputs = await this.#model.run(feeds, { signal });
      this.#milliseconds = performance.now() - start;
      await this.#compare(outputs, feeds);
      this.right++;
    } catch (error) {
      if (signal?.aborted && error === signal.reason) this.aborted++;
      else this.failures.push(`${label}, on [${feeds.ids.shape}]: ${error}`);
    }
    await setImmediate();
  }

  #warmUp(signal: AbortSignal | undefined): Promise<void> {
    const shape = this.#anyShape();
    return this.#model.warmUp([{ ids: shape, mask: shape }], { signal });
  }

  /** Short rows are the most common, as they are in a server. */
  #anyShape(): [rows: number, length: number] {
    const draws = this.#draws;
    return [draws.integer(1, MOST_ROWS), Math.ceil(MOST_LENGTH * draws.fraction() ** 2) || 1];
  }

  #nextShape(): [rows: number, length: number] {
    const draws = this.#draws;
    if (this.#calls++ % CALLS_PER_FASHION === 0) this.#fashion = this.#anyShape();
    if (draws.fraction() >= FASHIONABLE_SHARE) return this.#anyShape();
    const [rows, length] = this.#fashion;
    return [rows, draws.integer(Math.ceil(0.75 * length), length)];
  }

  #nextSignal(): AbortSignal | undefined {
    if (this.#draws.fraction() >= ABORTING_SHARE) return undefined;
    return AbortSignal.timeout(Math.floor(this.#draws.fraction() * this.#milliseconds));
  }

  async #compare(outputs: Record<string, Tensor>, { ids, mask }: Tokens): Promise<void> {
    const expected = await this.#peer.run({
      ids: new ort.Tensor('int64', ids.data, ids.shape),
      mask: new ort.Tensor('int64', mask.data, mask.shape),
    });
    for (const [name, { dims, data }] of Object.entries(expected)) {
      const output = (outputs[name] as Tensor).as('float32');
      if (`${output.shape}` !== `${dims}`) throw new Error(`${name} is [${output.shape}]`);
      const [ours, theirs] = [await output.read(), data as Float32Array];
      const at = theirs.findIndex((x, at) => !(Math.abs(x - (ours[at] as number)) <= TOLERANCE));
      if (at >= 0) throw new Error(`${name}[${at}] is ${ours[at]}, not ${theirs[at]}`);
    }
  }
}

/** An aborted run or compile holds its memory until the runtime is done with it. */
async function bytesLeftOn({ devices: [device] }: Client): Promise<number> {
  const left = (): number => device?.memoryStats().bytesInUse ?? 0;
  for (let wait = 0; wait < 600 && left() > 0; wait++) await setTimeout(100);
  return left();
}
