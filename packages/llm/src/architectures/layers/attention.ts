import { partsAlong, reshape, sizeOf, type Value } from '@tensorport/graph/ir';
import { MAX_HEAD_DEPTH } from '../../checkpoint/checkpoint.js';
import { COUNT, INDEX, listOf, type Settings, TEXT } from '../../checkpoint/settings.js';
import type { Part, Tensors } from '../../checkpoint/tensors.js';
import type { Pass } from '../../decoder/network.js';
import type { Design, Layer } from '../architecture.js';
import { linear, linears } from './dense.js';

type Three = [Value, Value, Value];

export interface Heads {
  /** The length of a token's row between layers. */
  readonly width: number;
  readonly count: number;
  readonly keyCount: number;
  readonly depth: number;
}

/** One layer's attention, in two parts, between which rows may be dropped. */
export interface Attention {
  /** `rotate` turns the queries and the keys. */
  attend(x: Value, pass: Pass, rotate: Layer | undefined): Value;
  readonly project: Layer;
}

export function readHeads(settings: Settings): Heads {
  const width = settings.get('hidden_size', COUNT);
  const count = settings.get('num_attention_heads', COUNT);
  const keyCount = settings.find('num_key_value_heads', COUNT) ?? count;
  if (count % keyCount !== 0) {
    throw settings.damaged('num_key_value_heads', `must divide the ${count} heads`);
  }
  if (settings.has('head_dim')) {
    return { width, count, keyCount, depth: settings.countUpTo('head_dim', MAX_HEAD_DEPTH) };
  }
  const depth = Math.floor(settings.countUpTo('hidden_size', count * MAX_HEAD_DEPTH) / count);
  if (depth === 0) throw settings.damaged('num_attention_heads', `must be at most ${width}`);
  return { width, count, keyCount, depth };
}

/** The window of each layer. `slides` says which have one, unless `layer_types` does. */
export function windows(
  settings: Settings,
  slides: (layer: number) => boolean,
): (layer: number) => number | undefined {
  const window = settings.find('sliding_window', INDEX) || undefined;
  const types = settings.find(
    'layer_types',
    listOf(TEXT, settings.get('num_hidden_layers', COUNT)),
  );
  if (types?.some((type) => type !== 'full_attention' && type !== 'sliding_attention')) {
    throw settings.unsupported('layer_types', 'These are: full_attention, sliding_attention.');
  }
  return (layer) =>
    (types ? types[layer] === 'sliding_attention' : slides(layer)) ? window : undefined;
}

export function readAttention(
  tensors: Tensors,
  layer: number,
  heads: Heads,
  { attention: design, norm }: Pick<Design, 'attention' | 'norm'>,
): Attention {
  const { width, count, depth } = heads;
  const split = readProjections(tensors, heads, design.hasInputBias);
  const [queryNorm, keyNorm] = design.normalizesHeads
    ? [norm(tensors, 'attn_q_norm', depth), norm(tensors, 'attn_k_norm', depth)]
    : [];
  const how = {
    scale: design.scale?.(layer, depth) ?? depth ** -0.5,
    window: design.window?.(layer),
    softcap: design.softcap,
  };
  return {
    attend(x, pass, rotate) {
      const tokens = sizeOf(x, 0);
      const [q, k, v] = split(x).map((rows) =>
        reshape(rows, [tokens, (sizeOf(rows, 1) as number) / depth, depth]),
      ) as Three;
      const [queries, keys] = [queryNorm?.(q) ?? q, keyNorm?.(k) ?? k].map(
        (own) => rotate?.(own) ?? own,
      ) as [Value, Value];
      return reshape(pass.attend(layer, [queries, keys, v], how), [tokens, count * depth]);
    },
    project: linear(tensors, 'attn_output', [width, count * depth], design.hasOutputBias),
  };
}

/** What gives the queries, the keys and the values, from one matrix or from three. */
function readProjections(
  tensors: Tensors,
  { width, count, keyCount, depth }: Heads,
  hasBias: boolean | undefined,
): (x: Value) => Value[] {
  const lengths = [count * depth, keyCount * depth, keyCount * depth];
  if (tensors.has('attn_qkv')) {
    const all = linear(tensors, 'attn_qkv', [(count + 2 * keyCount) * depth, width], hasBias);
    return (x) => partsAlong(all(x), 1, lengths);
  }
  const parts = ['attn_q', 'attn_k', 'attn_v'].map(
    (name, at): Part => [name, lengths[at] as number],
  );
  return linears(tensors, parts, width, hasBias);
}
