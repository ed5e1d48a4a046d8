import { type Client, type Executable, type Tensor, TensorportError } from '@tensorport/core';
import { formatType } from '@tensorport/core/backend';
import type { Sizes } from '../ir/scope.js';
import { KEY, Keys } from '../model/keys.js';
import { Memo } from '../model/memo.js';
import { placeWeight } from '../model/place-weight.js';
import { type Call, describeShapes, type Runner } from '../model/runner.js';
import { Shelf } from '../model/shelf.js';
import type { Variant } from '../model/variant.js';
import { verifyStatus } from '../passes/collect-checks.js';
import type { Container } from './container.js';
import type { SavedProgram, SavedWeight } from './header.js';
import { Offer } from './offer.js';

/** Runs a saved model. Each executable is loaded at its first use, over weights that all share. */
export class Playback implements Runner {
  readonly #container: Container;
  readonly #client: Client;
  readonly #offers: readonly Offer[];
  /** Absent if no program draws random numbers. */
  readonly #keys: Keys | undefined;
  readonly #variants = new Shelf<Variant>(Number.POSITIVE_INFINITY);
  readonly #weights = new Memo<number, Tensor>();

  constructor(container: Container, client: Client, seed: number | undefined) {
    this.#container = container;
    this.#client = client;
    this.#offers = container.header.variants.map((saved) => new Offer(saved));
    const draws = this.#offers.some(({ saved }) => saved.program?.inputs.includes(KEY.name));
    this.#keys = draws ? new Keys(client, seed) : undefined;
  }

  async run(call: Call): Promise<void> {
    const { frame, signal } = call;
    if (this.#keys) await this.#keys.deal(frame);
    for (const flag of this.#flagsIn(call)) await frame.read(flag, signal);
    const choice = this.#choose(call);
    if (!choice) throw this.#refusal(call);
    const { offer, sizes } = choice;
    const { program, renamed } = offer.saved;
    for (const [name, source] of renamed) frame.hold(name, frame.tensor(source).clone());
    if (!program) return;
    const inputs = program.inputs.map((name) => frame.tensor(name));
    const outputs = await this.#use(offer, program, signal, (variant) => {
      if (!fitsIn(inputs, variant.executable)) throw this.#container.disagreement();
      return variant.run(inputs, sizes, signal);
    });
    for (const [at, name] of program.outputs.entries()) frame.hold(name, outputs[at] as Tensor);
    using status = outputs[program.outputs.length]?.as('int64');
    if (status) verifyStatus(offer.checks, await status.read(), sizes);
  }

  /** Loads the executable for these shapes, under each setting of the flags. */
  async prepare(call: Call): Promise<void> {
    const flags = this.#flagsIn(call);
    const offers = Array.from({ length: 2 ** flags.length }, (_, setting) => {
      for (const [bit, flag] of flags.entries())
        call.frame.get(flag).elements = [(setting >> bit) & 1];
      return this.#choose(call)?.offer ?? [];
    }).flat();
    if (offers.length === 0) throw this.#refusal(call);
    for (const offer of offers) {
      const { program } = offer.saved;
      if (program) await this.#use(offer, program, call.signal, async () => {});
    }
  }

  async save(): Promise<void> {
    throw new TensorportError('UNSUPPORTED', 'a saved model has no graph to compile again.', {
      fix: 'Copy its file, or load the ONNX model and save that.',
    });
  }

  dispose(): Promise<void> {
    this.#variants.clear();
    return this.#weights.dispose();
  }

  /** The call's inputs whose values choose a branch. Variants with the same inputs agree on them. */
  #flagsIn(call: Call): string[] {
    const { parameters = [] } = this.#offers.find((offer) => offer.hasSameAxes(call))?.saved ?? {};
    return parameters.flatMap(({ name, isFlag }) => (isFlag ? name : []));
  }

  #choose(call: Call): { offer: Offer; sizes: Sizes } | undefined {
    for (const offer of this.#offers) {
      const sizes = offer.match(call);
      if (sizes) return { offer, sizes };
    }
    return undefined;
  }

  #refusal(call: Call): TensorportError {
    const { exact = false } = this.#container.header;
    const taken = new Set(this.#offers.map((offer) => offer.describe(exact)));
    const isWithin = !exact && this.#offers.some((offer) => offer.covers(call));
    const reason = isWithin ? ' Those sizes disagree with each other, or with the model.' : '';
    return new TensorportError(
      'INVALID_ARGUMENT',
      `the saved model takes ${[...taken].join('; or ')}, but got ${describeShapes(call)}.${reason}`,
      { fix: 'If the ONNX model takes these shapes, add them to those that it is saved with.' },
    );
  }

  #use<T>(
    offer: Offer,
    program: SavedProgram,
    signal: AbortSignal | undefined,
    work: (variant: Variant) => Promise<T>,
  ): Promise<T> {
    const { executable, constants: positions } = program;
    const load = async (cancel: AbortSignal): Promise<Variant> => {
      const constants = await Promise.all(positions.map((position) => this.#weight(position)));
      cancel.throwIfAborted();
      const options = { constants, signal: cancel };
      const loaded = await this.#client.loadExecutable(this.#container.view(executable), options);
      if (describes(program, loaded)) return offer.variantOf(loaded);
      loaded.dispose();
      throw this.#container.disagreement();
    };
    return this.#variants.use(`${executable.byteOffset}`, load, signal, work);
  }

  #weight(position: number): Promise<Tensor> {
    return this.#weights.get(position, async () => {
      const { dtype, shape, ...extent } = this.#container.header.weights[position] as SavedWeight;
      return placeWeight(this.#client, { dtype, shape, bytes: this.#container.view(extent) });
    });
  }
}

/** Whether the executable takes and gives as many tensors as the header says. */
function describes(program: SavedProgram, { inputs, outputs }: Executable): boolean {
  const { checks, runtimeSizes } = program;
  const status = outputs.slice(program.outputs.length).map(formatType);
  return (
    inputs.length === program.inputs.length + runtimeSizes.length &&
    outputs.length >= program.outputs.length &&
    status.join() === (checks.length > 0 ? `int64 [${2 * checks.length}]` : '')
  );
}

/** The header's guards promise this of every call that they admit. */
function fitsIn(tensors: readonly Tensor[], { inputs }: Executable): boolean {
  return tensors.every(({ shape }, position) => {
    const room = inputs[position]?.shape;
    return room?.length === shape.length && shape.every((size, axis) => size <= Number(room[axis]));
  });
}
