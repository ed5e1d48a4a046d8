// Which of a function's dynamic sizes must agree. A module indexes one input by another's size, and
// neither says so nor checks it.

import { TensorportError, type TensorSpec } from '@tensorport/core';
import { isSize, quote, type TensorType } from '@tensorport/core/backend';

/** An axis of one of a function's inputs. */
export type Place = readonly [input: number, axis: number];

const RULES = {
  equal: { words: '', holds: (size, other) => size === other },
  equalOrOne: { words: '1 or ', holds: (size, other) => size === other || size === 1 },
  atLeast: { words: 'at least ', holds: (size, other) => size >= other },
} satisfies Record<string, { words: string; holds(size: number, other: number): boolean }>;

/** The function reads `follower` as far as the size of `leader`. */
export interface Tie {
  readonly follower: Place;
  readonly leader: Place;
  readonly rule: keyof typeof RULES;
}

export function dynamicPlaces(specs: readonly TensorSpec[]): Place[] {
  return specs.flatMap(({ shape }, input) =>
    shape.flatMap((size, axis): Place[] => (isSize(size) ? [] : [[input, axis]])),
  );
}

/** The ties that a caller declares by giving sizes one name. */
export function namedTies(specs: readonly TensorSpec[]): Tie[] {
  const firsts = new Map<unknown, Place>();
  return dynamicPlaces(specs).flatMap((follower): Tie[] => {
    const name = specs[follower[0]]?.shape[follower[1]];
    const leader = firsts.get(name);
    if (leader) return [{ follower, leader, rule: 'equal' }];
    firsts.set(name, follower);
    return [];
  });
}

export function isTie(value: Tie): boolean {
  const isPlace = (place: Place) => place.length === 2 && place.every(isSize);
  return Object.hasOwn(RULES, value.rule) && isPlace(value.follower) && isPlace(value.leader);
}

export function checkTies(
  ties: readonly Tie[],
  specs: readonly TensorSpec[],
  inputs: readonly TensorType[],
): void {
  const sizeAt = ([input, axis]: Place) => inputs[input]?.shape[axis] ?? 0;
  const nameOf = ([input, axis]: Place) =>
    `axis ${axis} of input ${quote(specs[input]?.name ?? '')}`;
  for (const { follower, leader, rule } of ties) {
    const { words, holds } = RULES[rule];
    if (holds(sizeAt(follower), sizeAt(leader))) continue;
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `the size of ${nameOf(follower)} must be ${words}${sizeAt(leader)}, like that of ${nameOf(leader)}, but is ${sizeAt(follower)}.`,
      { fix: 'If they may differ, give them different names in the shapes option of loadModule.' },
    );
  }
}
