import { checkOptionNames, invalidArgument, isSize } from '@tensorport/core/backend';
import type { TensorRtClientOptions } from './api.js';
import { PRECISION_OPTIONS, precisionOf } from './compile/settings.js';

const NAMES = ['library', 'flavour', 'device', 'driver', 'threads', 'signal', ...PRECISION_OPTIONS];

/** Checks the options that neither core nor the loading of a library does. */
export function checkOptions(options: TensorRtClientOptions): void {
  checkOptionNames(options, NAMES, 'a TensorRT client');
  precisionOf(options);
  const { device = 0 } = options;
  if (!isSize(device)) throw invalidArgument('device', "a GPU's ordinal, such as 0", device);
}
