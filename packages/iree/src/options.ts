import { checkOptionNames, invalidArgument, isSize } from '@tensorport/core/backend';
import type { IreeClientOptions } from './api.js';
import { checkSettings } from './compile/flags.js';

const NAMES = Object.keys({
  driver: 0,
  device: 0,
  target: 0,
  threads: 0,
  signal: 0,
} satisfies Record<keyof IreeClientOptions, 0>);

/** Checks the options that core does not know. */
export function checkOptions(options: IreeClientOptions): void {
  checkOptionNames(options, NAMES, 'an IREE client');
  const { driver = 'local-task', device = 0, target } = options;
  if (!isSize(device)) throw invalidArgument('device', "a position among the driver's", device);
  checkSettings({ driver, target });
}
