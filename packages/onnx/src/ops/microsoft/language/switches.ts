import { unsupported } from '@tensorport/graph';
import type { Attributes } from '../../attributes.js';

/** In the attention operators only 1 turns a feature on. Exporters write -1 for off. */
export function isOn(attributes: Attributes, name: string): boolean {
  return attributes.int(name, 0) === 1;
}

/** For attributes whose other values are not implemented. */
export function requireDefaults(
  attributes: Attributes,
  defaults: Readonly<Record<string, number>>,
): void {
  for (const [name, usual] of Object.entries(defaults)) {
    const given = attributes.int(name, usual);
    if (given !== usual) throw unsupported(`the value ${given} of the attribute "${name}"`);
  }
}
