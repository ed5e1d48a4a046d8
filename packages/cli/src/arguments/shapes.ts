import { formatType, quote } from '@tensorport/core/backend';
import type { Shapes, ValueSpec } from '@tensorport/onnx';
import { misuse } from '../failure.js';
import { namesOf } from './named-path.js';

/** What one `--shapes` states, by the name of an input or of a size. */
export type StatedShapes = ReadonlyMap<string, readonly number[]>;

/** Parses `ids=1x128,batch=8`. A name may hold any character, so only a shape ends it. */
export function parseShapes(text: string): StatedShapes {
  const items = [...text.matchAll(/(.+?)=((?:\d+(?:x\d+)*)?)(?:,\s*|$)/gsy)];
  if (items.length === 0 || items.map(([item]) => item).join('') !== text) {
    throw misuse(
      `--shapes must look like input_ids=1x128 or batch=1,sequence=128, but is ${quote(text)}.`,
    );
  }
  const stated = new Map(
    items.map(([, name = '', sizes]) => [name, sizes ? sizes.split('x').map(Number) : []]),
  );
  if (stated.size < items.length) throw misuse(`--shapes ${quote(text)} has one name twice.`);
  return stated;
}

/** The shape of each of `wanted`, which are some or all of the model's `inputs`. */
export function resolveShapes(
  stated: StatedShapes = new Map(),
  inputs: readonly ValueSpec[],
  wanted = inputs,
): Shapes {
  const sizeNames = new Set(
    inputs.flatMap(({ shape }) => shape.filter((size) => typeof size === 'string')),
  );
  for (const [key, sizes] of stated) {
    if (inputs.some(({ name }) => name === key)) continue;
    if (!sizeNames.has(key)) {
      const sizes = namesOf([...sizeNames].map((name) => ({ name })));
      throw misuse(
        `--shapes names ${quote(key)}, but the inputs are ${namesOf(inputs)}, and the sizes that vary are ${sizes}.`,
      );
    }
    if (sizes.length !== 1)
      throw misuse(`${quote(key)} is a size, so --shapes must give it one number.`);
  }
  return Object.fromEntries(
    wanted.map((spec) => [spec.name, stated.get(spec.name) ?? fill(spec, stated)]),
  );
}

function fill(spec: ValueSpec, stated: StatedShapes): number[] {
  return spec.shape.map((size) => {
    const known = typeof size === 'number' ? size : stated.get(size)?.[0];
    if (known !== undefined) return known;
    const example = formatShapes({ [spec.name]: spec.shape.map((each) => Number(each) || 1) });
    throw misuse(
      `the input ${quote(spec.name)} is ${formatType(spec)}, and its size ${quote(String(size))} is not stated.`,
      `State it, as in --shapes ${example}.`,
    );
  });
}

/** As `--shapes` takes them. */
export function formatShapes(shapes: Shapes): string {
  return Object.entries(shapes)
    .map(([name, shape]) => `${name}=${shape.join('x')}`)
    .join(',');
}
