// Finds the few programs that together serve every call up to the largest shapes. One trace rarely
// does: its guards may rule out a size of 1, an odd size, or the other branch of an If.

import { TensorportError } from '@tensorport/core';
import { elementCount, type Steps } from '@tensorport/core/backend';
import { quote, within } from '../errors.js';
import type { Frame, Slot } from '../executor/frame.js';
import { admits, type Conditions, Scope, Sizes } from '../ir/scope.js';
import { type Call, describeShapes } from '../model/source.js';
import { fits, type Layout } from '../padding/layout.js';
import { Sizing } from '../padding/sizing.js';
import type { Segment } from '../trace/front-end.js';
import type { Target } from '../trace/target.js';
import { type Trace, trace } from '../trace/trace.js';
import { type Box, type Claim, claimsOf, splitInDoubt } from './box.js';
import { Domain, parametersOf } from './domain.js';
import { MAX_FLAGS } from './header-form.js';

/** These limits hold for each set of largest shapes. */
const MAX_PROGRAMS = 32;
const MAX_REFUSALS = 512;
const MAX_BOXES = 2 ** 20;
const BOXES_PER_STEP = 32;

/** A trace, and the largest call to compile it for. */
export interface Piece {
  readonly trace: Trace;
  readonly frame: Frame;
  readonly sizes: Sizes;
  readonly layout: Layout;
  /** The stated shapes that it helps to cover. */
  readonly stated: Call;
}

/** Calls that go alike: they run on one piece, or the model itself refuses them. */
interface Region {
  readonly conditions: Conditions;
  readonly piece?: Piece;
  readonly refusal?: unknown;
}

/** What is to be covered. */
interface Subject {
  readonly segment: Segment;
  readonly target: Target;
  readonly isExact: boolean;
}

/** Thrown to start again, since more facts make every trace so far useless. */
class FlagsNeeded {
  constructor(readonly names: readonly string[]) {}
}

/** The pieces that serve `calls` and all smaller ones. */
export function* cover(subject: Subject, calls: readonly Call[]): Steps<Piece[]> {
  const byInputs = new Map<string, Call[]>();
  for (const call of calls) {
    const key = JSON.stringify(call.inputs);
    byInputs.set(key, [...(byInputs.get(key) ?? []), call]);
  }
  const pieces: Piece[] = [];
  for (const alike of byInputs.values()) pieces.push(...(yield* coverAlike(subject, alike, [])));
  return pieces;
}

/** Calls that give the same inputs have the same facts, and so can share pieces. */
function* coverAlike(
  subject: Subject,
  calls: readonly Call[],
  flags: readonly string[],
): Steps<Piece[]> {
  const regions: Region[] = [];
  try {
    for (const call of calls) yield* new Search(subject, call, flags, regions).run();
  } catch (error) {
    if (!(error instanceof FlagsNeeded)) throw error;
    const more = [...flags, ...error.names];
    checkFlags(more, calls);
    return yield* coverAlike(subject, calls, more);
  }
  return regions.flatMap(({ piece }) => piece ?? []);
}

/** A flag has two values, so both can be saved. Any other input has too many. */
function checkFlags(names: readonly string[], calls: readonly Call[]): void {
  const isFlag = ({ dtype, shape }: Slot): boolean => dtype === 'bool' && elementCount(shape) === 1;
  const other = names.find((name) => !calls.every(({ frame }) => isFlag(frame.get(name))));
  if (other !== undefined) {
    throw dependsOnData(`a shape or a branch depends on the values of ${quote(other)}`);
  }
  if (names.length > MAX_FLAGS) throw dependsOnData(`it branches on more than ${MAX_FLAGS} inputs`);
}

/** Adds to `regions` until they hold all of one domain. */
class Search {
  readonly #subject: Subject;
  readonly #stated: Call;
  readonly #flags: readonly string[];
  readonly #regions: Region[];
  readonly #domain: Domain;
  readonly #claims = new Map<Region, Claim[]>();
  readonly #counts = { programs: 0, refusals: 0 };

  constructor(subject: Subject, call: Call, flags: readonly string[], regions: Region[]) {
    this.#subject = subject;
    this.#stated = call;
    this.#flags = flags;
    this.#regions = regions;
    this.#domain = new Domain(call, flags, subject.isExact);
  }

  *run(): Steps {
    const { boxes } = this.#domain;
    // The stated shapes get programs of their own, even if larger ones could serve them.
    const largest: Region[] = [];
    for (const box of boxes) largest.push(yield* this.#add(box));
    if (!largest.some(({ piece }) => piece)) throw largest[0]?.refusal;

    const pending = [...boxes];
    for (let count = 0, box = pending.pop(); box; box = pending.pop()) {
      const claims = this.#claimsOf(this.#find(box) ?? (yield* this.#add(box)));
      // An upper half keeps the highest corner, and so the region and all that is proved.
      for (let split = splitInDoubt(box, claims); ; split = splitInDoubt(split.upper, split.open)) {
        if (++count > MAX_BOXES) throw tooVaried('its conditions on sizes are too many to check');
        if (count % BOXES_PER_STEP === 0) yield;
        if (!split) break;
        pending.push(split.lower);
      }
    }
  }

  #find(box: Box): Region | undefined {
    const sizes = new Sizes(this.#domain.factsAt(box));
    return this.#regions.find(
      ({ conditions, piece }) => admits(conditions, sizes) && (!piece || fits(piece.layout, sizes)),
    );
  }

  #claimsOf(region: Region): Claim[] {
    const claims =
      this.#claims.get(region) ??
      claimsOf(region.conditions, region.piece?.layout, this.#domain.variables);
    this.#claims.set(region, claims);
    return claims;
  }

  /** Makes the region around the largest call in a box. */
  *#add(box: Box): Steps<Region> {
    const frame = this.#domain.frameAt(box);
    const call = describeShapes({ ...this.#stated, frame });
    const scope = new Scope();
    let outcome: Omit<Region, 'conditions'>;
    try {
      outcome = {
        piece: yield* this.#pieceFor(frame, new Sizes(this.#domain.factsAt(box)), scope),
      };
    } catch (error) {
      if (!(error instanceof TensorportError)) throw error;
      if (error.code !== 'INVALID_ARGUMENT') throw within(`for ${call}`, error);
      // Every call that passes the guards so far comes to the same error.
      outcome = { refusal: error };
    }
    this.#counts[outcome.piece ? 'programs' : 'refusals']++;
    if (this.#counts.programs > MAX_PROGRAMS || this.#counts.refusals > MAX_REFUSALS) {
      throw tooVaried(`too many of them need a program of their own, such as ${call}`);
    }
    const region = { conditions: scope.conditions, ...outcome };
    this.#regions.push(region);
    return region;
  }

  *#pieceFor(frame: Frame, sizes: Sizes, scope: Scope): Steps<Piece> {
    const { segment, target } = this.#subject;
    const stated = this.#stated;
    const entry = { segment, parameters: parametersOf(stated.inputs, this.#flags) };
    const result = yield* trace(entry, frame, target, scope);
    if ('reads' in result) throw new FlagsNeeded(result.reads);
    if (result.loop) throw dependsOnData(`${result.loop.label} takes a run for each iteration`);
    if (result.next) {
      throw dependsOnData(`${result.next.segment.label} depends on values that it computes`);
    }
    const layout = (yield* Sizing.of(result.program.outputs)).layoutFor(sizes, 'tight');
    return { trace: result, frame, sizes, layout, stated };
  }
}

/** Later stages are traced on values, which a saved model has no means to do. */
function dependsOnData(reason: string): TensorportError {
  return new TensorportError('UNSUPPORTED', `the model cannot be saved, since ${reason}.`, {
    fix: 'Deploy the ONNX file, and let the compile cache keep its programs.',
  });
}

function tooVaried(reason: string): TensorportError {
  const detail = `the model cannot be saved for all smaller sizes: ${reason}.`;
  return new TensorportError('UNSUPPORTED', detail, {
    fix: 'List the shapes that you need, and pass exact: true.',
  });
}
