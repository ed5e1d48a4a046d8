import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { test } from 'vitest';
import { onCpu, usePadding } from './peer.js';
import { expectNode } from './single-node.js';

/**
 * Compares operators with the peer on random shapes and attributes, every other time with poisoned
 * padding. Each entry draws `{ inputs, ...options }` for `expectNode`. Its key is the operator, and any
 * remark after a space. With no compiles, cpu has time for more draws.
 */
export function testRandomNodes(generators) {
  for (const [name, generate] of Object.entries(generators)) {
    test.for(seedsUpTo(onCpu ? 6 : 2))(`${name} agrees with the peer on draw %i`, (seed) => {
      if (seed % 2 === 0) usePadding(seed % 4 === 0 ? 'low' : 'high');
      const { inputs, ...options } = generate(drawsFor(`${name} ${seed}`));
      return expectNode(name.split(' ')[0], inputs, options);
    });
  }
}
