import type { Tensor } from '@tensorport/core';
import { DTYPES, onAbort } from '@tensorport/core/backend';
import type { Value } from '../ir/value.js';
import { elementsIn, fits, type Layout } from './layout.js';
import type { Request } from './variant.js';
import type { VariantSet } from './variant-set.js';

const MOST_REQUESTS = 32;
/** How far along the queue it looks for requests to merge. */
const LOOKAHEAD = 64;
/** Merging saves reading the weights for each request, which is nothing unless there are many. */
const LEAST_WEIGHTS = 2 ** 18;
/** A larger request keeps the cores busy by itself. */
const MOST_FOOTPRINT = 2 ** 23;
const MOST_MERGED_FOOTPRINT = 2 ** 26;
/** Merged inputs pass through the host. */
const MOST_INPUT_ELEMENTS = 2 ** 16;
/** The most that a merged run's padding may multiply a request's work by. */
const MOST_WASTE = 2;
/** The share of a merged run's places that must be taken. */
const LEAST_FILL = 0.75;

/** A request that may share a run. */
export interface BatchableRequest extends Request {
  readonly set: VariantSet;
  /** The layout that suits it best. */
  readonly wanted: Layout;
  readonly signal: AbortSignal | undefined;
  runAlone(): Promise<Tensor[]>;
}

/** What a batcher needs of a model's variants. */
export interface MergedVariants {
  run(set: VariantSet, layout: Layout, requests: readonly Request[]): Promise<Tensor[][]>;
  /** Notes that a variant would have saved about this many milliseconds. */
  propose(request: BatchableRequest, layout: Layout, gain: number): void;
}

interface Waiting extends BatchableRequest {
  /** Whether it may join a run of each layout that it has been tried with. */
  readonly suits: Map<Layout['capacities'], boolean>;
  settle(outputs: Promise<Tensor[]> | Tensor[]): void;
  /** Called as it starts, from when its inputs must stay valid whatever its signal does. */
  commit(): void;
}

interface Group {
  readonly layout: Layout;
  readonly members: readonly Waiting[];
}

/**
 * Runs small requests one run at a time, and merges those that have queued up meanwhile. Nothing waits
 * for company or for a compile: requests run alone until their merged variant is ready.
 */
export class Batcher {
  readonly #variants: MergedVariants;
  readonly #waiting = new Set<Waiting>();
  #isDraining = false;

  constructor(variants: MergedVariants) {
    this.#variants = variants;
  }

  run(request: BatchableRequest): Promise<Tensor[]> {
    if (!isWorthMerging(request)) return request.runAlone();
    request.signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const commit =
        (request.signal &&
          onAbort(request.signal, () => {
            this.#waiting.delete(waiting);
            commit();
            reject(request.signal?.reason);
          })) ??
        (() => {});
      const waiting: Waiting = { ...request, suits: new Map(), settle: resolve, commit };
      this.#waiting.add(waiting);
      if (!this.#isDraining) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    // Requests that were made together arrive within this microtask's reach.
    await undefined;
    for (const first of this.#waiting) await this.#serve(first);
    this.#isDraining = false;
  }

  /** Never rejects. */
  async #serve(first: Waiting): Promise<void> {
    const peers = this.#peersOf(first);
    const { set } = first;
    const ready = set.layouts().filter((layout) => layout.requests && set.isReady(layout));
    const group = largest(ready.flatMap((layout) => groupFor(layout, peers) ?? []));
    const ideal = idealGroup(peers);
    const members = group?.members ?? [first];
    for (const member of members) {
      this.#waiting.delete(member);
      member.commit();
    }
    const start = performance.now();
    await (group ? this.#runMerged(group) : runEach(members));
    if (ideal && ideal.members.length > members.length) {
      const gain = ((performance.now() - start) / 2) * (1 - members.length / ideal.members.length);
      this.#variants.propose(ideal.largest, ideal.layout, gain);
    }
  }

  /** If the run fails, each request runs alone, so that an error reaches only its own. */
  async #runMerged({ layout, members }: Group): Promise<void> {
    const outputs = await this.#variants
      .run((members[0] as Waiting).set, layout, members)
      .catch(() => undefined);
    if (!outputs) return runEach(members);
    for (const [at, member] of members.entries()) member.settle(outputs[at] as Tensor[]);
  }

  /** `first`, and then the next requests for the same program. */
  #peersOf(first: Waiting): Waiting[] {
    const peers: Waiting[] = [];
    let seen = 0;
    for (const waiting of this.#waiting) {
      if (waiting.set === first.set) peers.push(waiting);
      if (++seen === LOOKAHEAD) break;
    }
    return peers;
  }
}

async function runEach(members: readonly Waiting[]): Promise<void> {
  for (const member of members) {
    const outputs = member.runAlone();
    member.settle(outputs);
    await outputs.catch(() => {});
  }
}

function isWorthMerging({ set: { program, sizing }, wanted, sizes }: BatchableRequest): boolean {
  const count = (values: readonly Value[]): number =>
    values.reduce((sum, { shape }) => sum + elementsIn(shape, sizes, wanted), 0);
  const isWholeBytes = ({ dtype }: Value): boolean => DTYPES[dtype].bits >= 8;
  return (
    count(program.parameters) <= MOST_INPUT_ELEMENTS &&
    count(program.constants) >= LEAST_WEIGHTS &&
    sizing.footprint(wanted, sizes) <= MOST_FOOTPRINT &&
    [...program.parameters, ...program.outputs].every(isWholeBytes)
  );
}

/** The peers that a layout serves well. There are none unless it serves the first. */
function suitedTo(layout: Layout, peers: readonly Waiting[]): Waiting[] {
  const suited = peers.filter(({ set: { sizing }, sizes, wanted, suits }) => {
    const isSuited =
      suits.get(layout.capacities) ??
      (fits(layout, sizes) &&
        sizing.work(layout, sizes) <= MOST_WASTE * sizing.work(wanted, sizes));
    suits.set(layout.capacities, isSuited);
    return isSuited;
  });
  return suited[0] === peers[0] ? suited : [];
}

function groupFor(layout: Layout, peers: readonly Waiting[]): Group | undefined {
  const places = layout.requests as number;
  const members = suitedTo(layout, peers).slice(0, places);
  return members.length > 1 && members.length >= LEAST_FILL * places
    ? { layout, members }
    : undefined;
}

/** The largest group that some variant could serve, and the request whose layout that has. */
function idealGroup(peers: readonly Waiting[]): (Group & { largest: Waiting }) | undefined {
  const models = new Map(peers.toReversed().map((peer) => [peer.wanted.key, peer]));
  const groups = [...models.values()].flatMap((model) => {
    const { set, wanted, sizes } = model;
    const room = MOST_MERGED_FOOTPRINT / set.sizing.footprint(wanted, sizes);
    const most = Math.min(MOST_REQUESTS, room, suitedTo(wanted, peers).length / LEAST_FILL);
    const requests = 2 ** Math.floor(Math.log2(most));
    const group = groupFor({ ...wanted, key: `${wanted.key}×${requests}`, requests }, peers);
    return group ? { ...group, largest: model } : [];
  });
  return largest(groups);
}

function largest<G extends Group>(groups: readonly G[]): G | undefined {
  return groups.toSorted((a, b) => b.members.length - a.members.length)[0];
}
