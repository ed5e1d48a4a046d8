import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Random } from './random.js';
import type { Outcome, Sandbox } from './sandbox.js';
import { TARGETS, type TargetName } from './targets/index.js';

const FINDINGS = fileURLToPath(new URL('../build/findings', import.meta.url));

/** An input that was neither read nor refused with a code. */
export interface Finding {
  /** The file that holds the input. Its name gives the target, the seed and the input's number. */
  readonly path: string;
  readonly detail: string;
}

/** The endless series of mutants that a seed gives for one target. */
export class Campaign {
  /** How many inputs had each verdict. */
  readonly verdicts = new Map<Outcome['verdict'], number>();
  readonly #samples: readonly Buffer[];
  count = 0;

  constructor(
    readonly target: TargetName,
    readonly seed: string,
  ) {
    this.#samples = TARGETS[target].samples();
  }

  /** Has the next mutant read, and saves it if it shows a fault. */
  async step(sandbox: Sandbox): Promise<Finding | undefined> {
    const { target } = this;
    const name = `${target}.${this.seed}.${this.count++}`;
    const random = new Random(name);
    const [sample, donor] = [random.pick(this.#samples), random.pick(this.#samples)];
    const input = TARGETS[target].mutate(sample, random, donor);
    const { verdict, detail = '' } = await sandbox.read({ target, input });
    this.verdicts.set(verdict, (this.verdicts.get(verdict) ?? 0) + 1);
    if (verdict !== 'fault') return undefined;
    const path = join(FINDINGS, name);
    mkdirSync(FINDINGS, { recursive: true });
    writeFileSync(path, input);
    return { path, detail };
  }
}
