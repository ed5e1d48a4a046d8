import type { Program } from '@tensorport/core';
import { DriverClient } from '@tensorport/core/backend';
import type { TensorRtClient, TensorRtCompileOptions, TensorRtExecutable } from './api.js';
import { type Settings, UNCACHED } from './compiler.js';

export class TensorRtDriverClient
  extends DriverClient<TensorRtExecutable>
  implements TensorRtClient
{
  override async compile(
    program: Program,
    options?: TensorRtCompileOptions,
  ): Promise<TensorRtExecutable> {
    if (options?.cache !== false) return super.compile(program, options);
    const settings: Settings = { ...options, [UNCACHED]: true };
    return super.compile(program, settings);
  }
}
