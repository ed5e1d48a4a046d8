import type { Dim } from '@tensorport/graph/dims';
import {
  add,
  concat,
  convert,
  elementwise,
  multiply,
  partsAlong,
  reshape,
  sizeOf,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Checkpoint } from '../../checkpoint/checkpoint.js';
import { COUNT, POSITIVE, type Settings } from '../../checkpoint/settings.js';
import { floatVector } from '../../checkpoint/tensors.js';
import type { AttentionDesign, Layer } from '../architecture.js';
import { frequenciesOf } from './frequencies.js';

/** A rotary embedding, which layers share. */
export interface Rotary {
  /** How many tokens its scaling is for, or 0 if that does not say. */
  readonly reach: number;
  /** Computes the tables of one pass, and gives what turns `[tokens, heads, depth]` by them. */
  at(positions: Value, contextLength: Dim): Layer;
}

/** `isLocal` asks for that of the layers with a window, in a design that has one for them. */
export function readRotary(
  checkpoint: Checkpoint,
  design: AttentionDesign,
  headDepth: number,
  isLocal: boolean,
): Rotary {
  const { settings } = checkpoint;
  const parameters = parametersOf(settings, design, isLocal);
  const key = isLocal ? 'rope_local_base_freq' : 'rope_theta';
  const [owner, baseKey] = parameters?.has('rope_theta')
    ? [parameters, 'rope_theta']
    : [settings, key];
  const base = owner.get(baseKey, POSITIVE);
  if (base <= 1) throw owner.damaged(baseKey, 'must be more than 1');
  const depth = rotatedDepth(checkpoint, parameters, design, headDepth);
  const { at, gain, reach = 0 } = frequenciesOf(settings, parameters, { base, depth });
  const [short, long] = [at(0), at(Infinity)].map((half) =>
    floatVector(Float32Array.from([...half, ...half])),
  ) as [Value, Value];
  return {
    reach,
    at(positions, contextLength) {
      const places = reshape(convert(positions, 'float32'), [sizeOf(positions, 0), 1, 1]);
      const angles = multiply(places, at(contextLength) === at(0) ? short : long);
      const [cosines, sines] = (['cosine', 'sine'] as const).map((name) =>
        gain === 1 ? elementwise(name, angles) : multiply(elementwise(name, angles), gain),
      ) as [Value, Value];
      const turn: Layer = (x) => turned(design.rotatesNeighbours ? parted(x) : x, cosines, sines);
      return depth === headDepth ? turn : onFirst(depth, headDepth, turn);
    },
  };
}

/** Transformers 5 has `rope_parameters`, with an object for each kind of layer where they differ. */
function parametersOf(
  settings: Settings,
  { hasLocalRotation }: AttentionDesign,
  isLocal: boolean,
): Settings | undefined {
  const given = settings.within('rope_parameters');
  const byKind = given?.has('full_attention') || given?.has('sliding_attention');
  if (byKind && !hasLocalRotation) throw settings.unsupported('rope_parameters');
  if (isLocal) return given?.within('sliding_attention');
  return settings.within('rope_scaling') ?? (byKind ? given?.within('full_attention') : given);
}

function rotatedDepth(
  { format, settings }: Checkpoint,
  parameters: Settings | undefined,
  { mayRotatePart }: AttentionDesign,
  headDepth: number,
): number {
  const isCounted = format === 'gguf' && settings.has('rotary_dim');
  const key = isCounted ? 'rotary_dim' : 'partial_rotary_factor';
  const owner = parameters?.has(key) ? parameters : settings;
  const depth = isCounted
    ? settings.get(key, COUNT)
    : Math.floor(headDepth * (owner.find(key, POSITIVE) ?? 1));
  if (depth === 0 || depth > headDepth || depth % 2 !== 0) {
    throw owner.damaged(key, `must turn an even number of a head's ${headDepth}`);
  }
  if (depth < headDepth && !mayRotatePart) throw owner.unsupported(key);
  return depth;
}

function turned(x: Value, cosines: Value, sines: Value): Value {
  const half = (sizeOf(x, 2) as number) / 2;
  const [first, second] = partsAlong(x, 2, [half, half]) as [Value, Value];
  const across = concat([elementwise('negate', second), first], 2);
  return add(multiply(x, cosines), multiply(across, sines));
}

/** The even places and then the odd ones. Scores stay as they are, since queries and keys move alike. */
function parted(x: Value): Value {
  const pairs = reshape(x, [...x.shape.slice(0, 2), (sizeOf(x, 2) as number) / 2, 2]);
  return reshape(transpose(pairs, [0, 1, 3, 2]), x.shape);
}

function onFirst(length: number, depth: number, layer: Layer): Layer {
  return (x) => {
    const [first, rest] = partsAlong(x, 2, [length, depth - length]) as [Value, Value];
    return concat([layer(first), rest], 2);
  };
}
