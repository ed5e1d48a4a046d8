import { type Driver, DriverClient } from '@tensorport/core/backend';
import type { CpuClient, InstructionSet } from './api.js';

export class CpuDriverClient extends DriverClient implements CpuClient {
  constructor(
    readonly instructionSet: InstructionSet,
    driver: Driver,
  ) {
    super(driver);
  }
}
