import type { Links } from './session.js';

/** A run's outputs: those that the next run takes, by their inputs' names, and the others. */
export function splitState<T>(
  outputs: Readonly<Record<string, T>>,
  links: Links,
): { state: Record<string, T>; others: Record<string, T> } {
  const state: Record<string, T> = {};
  const others: Record<string, T> = {};
  for (const [name, output] of Object.entries(outputs)) {
    const input = links[name];
    if (input === undefined) others[name] = output;
    else state[input] = output;
  }
  return { state, others };
}
