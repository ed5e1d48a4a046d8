import type { Client, Kernels } from '@tensorport/core';
import { paced, type Steps } from '@tensorport/core/backend';
import type { LoadModelOptions } from '../api.js';
import { type Graph, readsOf } from '../read/graph.js';
import { nodesFor } from '../read/order.js';
import { saveModel } from '../saved/save.js';
import { KEY, Keys } from './keys.js';
import { isPaddingForced } from './padding-mode.js';
import type { Call, Runner, SaveRequest } from './runner.js';
import { Stage } from './stage.js';
import { Variants } from './variants.js';

/** A compiler's time grows faster than its program, and it recurses along a chain. */
const LONGEST_STAGE = 2000;
/** A caller may choose any subset of the outputs, and of the inputs that are optional. */
const MAX_ROUTES = 64;

/** Runs a graph by lowering it to StableHLO. */
export class Lowering implements Runner {
  readonly #graph: Graph;
  readonly #client: Client;
  readonly #kernels: Kernels;
  readonly #variants: Variants;
  /** Absent if no node draws random numbers. */
  readonly #keys: Keys | undefined;
  readonly #closing = new AbortController();
  /** By the inputs that a call gives and the outputs that it wants, in order of last use. */
  readonly #firstStages = new Map<string, Promise<Stage>>();

  constructor(graph: Graph, client: Client, { seed, precision }: LoadModelOptions = {}) {
    this.#graph = graph;
    this.#client = client;
    const { denseBfloat16 } = client.kernels;
    const isNarrow = precision === 'bfloat16' && denseBfloat16;
    this.#kernels = isNarrow ? { ...client.kernels, dense: denseBfloat16 } : client.kernels;
    this.#variants = new Variants(client);
    const draws = graph.nodes.some((node) => readsOf(node).includes(KEY.name));
    this.#keys = draws ? new Keys(client, seed) : undefined;
  }

  async run(call: Call): Promise<void> {
    if (this.#keys) await this.#keys.deal(call.frame);
    await (await this.#firstStage(call)).run(call.frame, call.signal);
  }

  async prepare(call: Call): Promise<void> {
    if (this.#keys) call.frame.set(KEY.name, KEY);
    await (await this.#firstStage(call)).prepare(call.frame, call.signal);
  }

  save(request: SaveRequest): Promise<void> {
    return saveModel(request, {
      client: this.#client,
      kernels: this.#kernels,
      variants: this.#variants,
      graph: this.#graph,
    });
  }

  windDown(): void {
    this.#closing.abort();
  }

  dispose(): Promise<void> {
    this.#firstStages.clear();
    return this.#variants.dispose();
  }

  #firstStage(call: Call): Promise<Stage> {
    const key = JSON.stringify([
      call.inputs.map(({ name, shape }) => [name, shape.length]),
      call.outputs.map(({ name }) => name),
    ]);
    const stages = this.#firstStages;
    const stage = stages.get(key) ?? paced(this.#startRoute(call));
    stages.delete(key);
    stages.set(key, stage);
    if (stages.size > MAX_ROUTES) stages.delete(stages.keys().next().value as string);
    return stage;
  }

  *#startRoute({ inputs, outputs }: Call): Steps<Stage> {
    const { inputs: ports, weights } = this.#graph;
    const names = outputs.map(({ name }) => name);
    const nodes = yield* nodesFor(this.#graph.nodes, names);
    const parameters = inputs.map(({ name, shape }) => ({
      name,
      shape: shape.map((size) =>
        typeof size === 'number' && !isPaddingForced() ? size : undefined,
      ),
    }));
    if (this.#keys) parameters.push({ name: KEY.name, shape: [...KEY.shape] });
    const surroundings = {
      route: { weights, outputs, longestStage: LONGEST_STAGE },
      client: this.#client,
      kernels: this.#kernels,
      variants: this.#variants,
      closing: this.#closing.signal,
    };
    const isAsDeclared = ports.every(({ name, shape }) => shape && !weights.has(name));
    return new Stage(surroundings, { nodes, parameters, fixed: new Map(), isAsDeclared });
  }
}
