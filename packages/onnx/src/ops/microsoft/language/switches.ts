import type { Attributes } from '../../attributes.js';

/** In the attention operators only 1 turns a feature on. Exporters write -1 for off. */
export function isOn(attributes: Attributes, name: string): boolean {
  return attributes.int(name, 0) === 1;
}
