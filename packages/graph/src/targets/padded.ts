import type { Client, Kernels, Tensor } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import type { Sizes } from '../ir/scope.js';
import type { Value } from '../ir/value.js';
import type { SaveRequest } from '../model/source.js';
import { PADDING } from '../padding/policy.js';
import { Variants } from '../padding/variants.js';
import { type Lowered, lower } from '../passes/lower.js';
import { saveCode } from '../saved/save-code.js';
import { collectChecks, verified } from '../stablehlo/checks.js';
import type { FrontEnd } from '../trace/front-end.js';
import type { Target } from '../trace/target.js';

/** Runs a graph as StableHLO, padded to the sizes of a few compiled variants. */
export class PaddedTarget implements Target {
  readonly takesAnySize = false;
  /** A compiler's time grows faster than its program. */
  readonly longestStage = 2000;
  readonly #client: Client;
  readonly #kernels: Kernels;
  readonly #variants: Variants;

  constructor(client: Client, kernels: Kernels) {
    this.#client = client;
    this.#kernels = kernels;
    this.#variants = new Variants(client);
  }

  isFixed(declared: number | string): declared is number {
    return PADDING.isFixed(declared);
  }

  *lower(values: readonly Value[]): Steps<Lowered> {
    const { outputs, checks } = yield* collectChecks(values);
    return { ...(yield* lower(outputs, { kernels: this.#kernels, takesSteps: false })), checks };
  }

  async run(
    program: Lowered,
    sizes: Sizes,
    inputs: readonly Tensor[],
    signal: AbortSignal | undefined,
  ): Promise<Tensor[]> {
    return verified(
      await this.#variants.run(program, sizes, inputs, signal),
      program.checks,
      sizes,
    );
  }

  prepare(program: Lowered, sizes: Sizes, signal: AbortSignal | undefined): Promise<void> {
    return this.#variants.prepare(program, sizes, signal);
  }

  save(request: SaveRequest, frontEnd: FrontEnd): Promise<void> {
    const { backend } = this.#client;
    return saveCode(request, { backend, frontEnd, target: this, variants: this.#variants });
  }

  dispose(): Promise<void> {
    return this.#variants.dispose();
  }
}
