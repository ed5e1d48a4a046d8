import { channel } from 'node:diagnostics_channel';
import type { Addon, ProgramHandle } from './addon.js';

const steps = channel('tensorport:steps');

/** Publishes the times of a program's steps, while their channel has a subscriber. */
export class StepTimer {
  readonly #addon: Addon;
  readonly #program: ProgramHandle;
  #isOn = false;

  constructor(addon: Addon, program: ProgramHandle) {
    this.#addon = addon;
    this.#program = program;
  }

  beforeRun(): void {
    if (this.#isOn === steps.hasSubscribers) return;
    this.#isOn = !this.#isOn;
    this.#addon.timeSteps(this.#program, this.#isOn);
    this.#addon.takeStepTimes(this.#program);
  }

  afterRun(): void {
    if (this.#isOn) steps.publish({ steps: this.#addon.takeStepTimes(this.#program) });
  }
}
