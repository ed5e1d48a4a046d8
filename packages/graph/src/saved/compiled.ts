import { type Client, type Executable, type Tensor, TensorportError } from '@tensorport/core';
import { formatType } from '@tensorport/core/backend';
import { ExecutableCache } from '../executor/executable-cache.js';
import type { Match, Plan, Program, Stage } from '../executor/plan.js';
import { RANDOM_KEY } from '../executor/random-keys.js';
import { type Call, describeShapes, type ModelSource } from '../model/source.js';
import type { Variant } from '../padding/variant.js';
import { verified } from '../stablehlo/checks.js';
import { Memo } from '../weights/memo.js';
import { placeWeight } from '../weights/place.js';
import type { Container } from './container.js';
import { Coverage } from './coverage.js';
import type { SavedProgram, SavedVariant, SavedWeight } from './header.js';

/** Takes a view of the file out of resident memory. */
export type Evict = (view: Uint8Array) => Promise<void>;

/** One of the file's variants. */
interface SavedPlan extends Plan {
  readonly coverage: Coverage;
}

/** A compiled model's one stage. Each executable is loaded at its first use, over weights that all share. */
export class CompiledSource implements ModelSource {
  readonly draws: boolean;
  readonly #container: Container;
  readonly #client: Client;
  readonly #evict: Evict;
  readonly #plans: readonly SavedPlan[];
  readonly #variants = new ExecutableCache<Variant, number>(Number.POSITIVE_INFINITY);
  readonly #weights = new Memo<number, Tensor>();

  constructor(container: Container, client: Client, evict: Evict) {
    const { variants, signature } = container.header;
    const kept = new Set(signature.outputs.map(({ name }) => name));
    this.#container = container;
    this.#client = client;
    this.#evict = evict;
    this.#plans = variants.map((saved) => this.#planOf(saved, kept));
    this.draws = variants.some(({ program }) => program?.inputs.includes(RANDOM_KEY.name));
  }

  firstStage(call: Call): Stage {
    const flags = this.#flagsIn(call);
    return {
      match: async (frame, signal) => {
        for (const flag of flags) await frame.read(flag, signal);
        return this.#choose(call) ?? this.#refuse(call);
      },
      foresee: async (frame) => {
        const matches = Array.from({ length: 2 ** flags.length }, (_, setting) => {
          for (const [bit, flag] of flags.entries()) {
            frame.get(flag).elements = [(setting >> bit) & 1];
          }
          return this.#choose(call) ?? [];
        }).flat();
        return matches.length > 0 ? matches : this.#refuse(call);
      },
    };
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

  #planOf(saved: SavedVariant, kept: ReadonlySet<string>): SavedPlan {
    const coverage = new Coverage(saved);
    const program = saved.program && this.#programOf(saved.program, coverage);
    return { coverage, program, renamed: saved.renamed, kept };
  }

  #programOf(program: SavedProgram, coverage: Coverage): Program {
    const use = <T>(
      signal: AbortSignal | undefined,
      work: (variant: Variant) => Promise<T>,
    ): Promise<T> =>
      this.#variants.use(
        program.executable.byteOffset,
        (cancel) => this.#load(program, coverage, cancel),
        signal,
        work,
      );
    return {
      inputs: program.inputs,
      outputs: program.outputs,
      run: (inputs, sizes, signal) =>
        use(signal, async (variant) => {
          if (!fitsIn(inputs, variant.executable)) throw this.#container.disagreement();
          return verified(await variant.run(inputs, sizes, signal), coverage.checks, sizes);
        }),
      prepare: (_, signal) => use(signal, async () => {}),
    };
  }

  /** The call's inputs whose values choose a branch. Variants with the same inputs agree on them. */
  #flagsIn(call: Call): string[] {
    const alike = this.#plans.find(({ coverage }) => coverage.hasSameAxes(call));
    return (
      alike?.coverage.saved.parameters.flatMap(({ name, isFlag }) => (isFlag ? name : [])) ?? []
    );
  }

  #choose(call: Call): Match | undefined {
    for (const plan of this.#plans) {
      const sizes = plan.coverage.match(call);
      if (sizes) return { plan, sizes };
    }
    return undefined;
  }

  #refuse(call: Call): never {
    const { exact = false } = this.#container.header;
    const taken = new Set(this.#plans.map(({ coverage }) => coverage.describe(exact)));
    const isWithin = !exact && this.#plans.some(({ coverage }) => coverage.covers(call));
    const reason = isWithin ? ' Those sizes disagree with each other, or with the model.' : '';
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `the saved model takes ${[...taken].join('; or ')}, but got ${describeShapes(call)}.${reason}`,
      { fix: 'If the ONNX model takes these shapes, add them to those that it is saved with.' },
    );
  }

  async #load(program: SavedProgram, coverage: Coverage, signal: AbortSignal): Promise<Variant> {
    const constants = await Promise.all(program.constants.map((at) => this.#weight(at)));
    signal.throwIfAborted();
    const code = this.#container.view(program.executable);
    const loaded = await this.#client.loadExecutable(code, { constants, signal });
    if (describes(program, loaded)) return coverage.variantOf(loaded);
    loaded.dispose();
    throw this.#container.disagreement();
  }

  #weight(position: number): Promise<Tensor> {
    return this.#weights.get(position, async () => {
      const { dtype, shape, ...extent } = this.#container.header.weights[position] as SavedWeight;
      const bytes = this.#container.view(extent);
      return placeWeight(this.#client, { dtype, shape, bytes, evict: () => this.#evict(bytes) });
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
