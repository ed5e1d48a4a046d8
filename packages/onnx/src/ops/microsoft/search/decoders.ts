// How each type of model is called. As in onnxruntime, the inputs' order and a few names decide it.

import { badFile, quote, unsupported } from '@tensorport/graph';
import type { Graph, Port } from '../../../read/graph.js';
import type { Attributes } from '../../attributes.js';
import { bufferFeeds, lastToken, nextFeeds } from './feeds.js';
import { begin, firstFeeds, speechPrompt, textPrompt } from './prompts.js';
import type { Wire } from './wires.js';
import type { Part, Wiring } from './wiring.js';

/** A subgraph's logits, and the caches that grow with each token. */
export interface Pass {
  readonly logits: string;
  readonly caches: readonly string[];
}

/** A decoder that is ready for its loop. The pass before that has no logits if it only encodes. */
export interface Decoder extends Pass {
  /** The axis of a cache along which its rows lie. */
  readonly rowAxis: number;
  /** The wires that `update` writes once the tokens are chosen. */
  readonly state: readonly Wire[];
  readonly update: readonly Part[];
  step(wiring: Wiring, caches: readonly string[]): Pass;
}

/** The inputs after the caches, if those have room for all tokens from the start. */
const BUFFER_WIRES = ['pastLength', 'width', 'indirection'] as const;

export const DECODER_PARTS: readonly Part[] = [
  begin,
  textPrompt,
  speechPrompt,
  firstFeeds,
  lastToken,
  nextFeeds,
  bufferFeeds,
];

/** Adds all that comes before the first token is chosen. */
export function openDecoder(wiring: Wiring, attributes: Attributes, type: number): Decoder {
  const [decoder, first, encoder] = ['decoder', 'init_decoder', 'encoder'].map((name) =>
    attributes.get(name, 'graph'),
  );
  if (!decoder) throw badFile('the attribute "decoder" is missing');
  if (type === 0) return openAlone(wiring, decoder, first);
  if (type !== 1 && type !== 2) throw unsupported(`the model_type ${type}`);
  if (!encoder) throw badFile('the attribute "encoder" is missing');
  return openWithEncoder(wiring, decoder, encoder, type === 2);
}

/** GPT-2's way: each layer has one cache of `[2, rows, heads, length, size]`. */
function openAlone(wiring: Wiring, decoder: Graph, first: Graph | undefined): Decoder {
  const layers = decoder.outputs.length - 1;
  const call = (on: Wiring, graph: Graph, past: readonly string[]): Pass => {
    const leading = (['ids', 'positions', 'mask'] as const).map((wire) => on.get(wire));
    return callDecoder(on, graph, [...leading, ...past], layers);
  };
  wiring.set('prompt', wiring.get('source'));
  wiring.apply(begin, firstFeeds);
  const empty = emptyCaches(wiring, decoder.inputs[3], layers, [2, -1, 'heads', 0, 'size']);
  const caches = decoder.inputs.length > 3 + layers ? lengthened(wiring, empty) : empty;
  return {
    ...(first ? call(wiring, first, caches) : { logits: '', caches }),
    rowAxis: 1,
    state: ['ids', 'positions', 'mask', 'nextPosition'],
    update: [lastToken, nextFeeds],
    step: (on, past) => call(on, decoder, past),
  };
}

/** T5's and Whisper's way: the caches of the encoder's keys and values follow the decoder's own. */
function openWithEncoder(
  wiring: Wiring,
  decoder: Graph,
  encoder: Graph,
  isSpeech: boolean,
): Decoder {
  wiring.apply(isSpeech ? speechPrompt : textPrompt, begin);
  const count = decoder.outputs.length - 1;
  const { logits, hidden, own, cross } = encode(wiring, encoder, count, isSpeech);
  const context = contextFor(wiring, decoder, hidden, isSpeech);
  const firstCache = decoder.inputs[1 + context.length];
  const caches = own ?? emptyCaches(wiring, firstCache, count, [-1, 'heads', 0, 'size']);
  const isBuffered = decoder.inputs.length > 1 + context.length + 2 * count;
  const ids = decoder.inputs[0]?.shape?.[1] === 1 ? 'ids' : 'tokens';
  return {
    logits,
    caches: isBuffered ? lengthened(wiring, caches) : caches,
    rowAxis: 0,
    state: [],
    update: [],
    step(on, past) {
      on.apply(lastToken);
      return callDecoder(on, decoder, [on.get(ids), ...context, ...past, ...cross], count);
    },
  };
}

/** What an encoder gives, with a row for each beam. Some also take the decoder's first step. */
interface Encoded {
  readonly logits: string;
  readonly hidden: string;
  readonly own: readonly string[] | undefined;
  readonly cross: readonly string[];
}

function encode(wiring: Wiring, encoder: Graph, count: number, isSpeech: boolean): Encoded {
  const decodes = isNamed(encoder.outputs[0], 'logits');
  const wires: Wire[] = isSpeech ? ['source'] : ['source', 'sourceMask'];
  const inputs = [...wires, ...(decodes ? (['prompt'] as const) : [])];
  checkCounts('encoder', encoder, [inputs.length], decodes ? 2 + 2 * count : count);
  const given = inputs.map((wire) => wiring.get(wire));
  const results = wiring.call(encoder, given).map((name) => forEachBeam(wiring, name));
  if (!decodes) return { logits: '', hidden: '', own: undefined, cross: results };
  const [logits = '', hidden = '', ...caches] = results;
  return { logits, hidden, own: caches.slice(0, count), cross: caches.slice(count) };
}

/** The decoder's inputs between its tokens and its caches. */
function contextFor(wiring: Wiring, decoder: Graph, hidden: string, isSpeech: boolean): string[] {
  const context: string[] = [];
  const isNext = (name: string): boolean => isNamed(decoder.inputs[1 + context.length], name);
  if (isNext('encoder_input_ids')) context.push(forEachBeam(wiring, wiring.get('source')));
  if (!isSpeech) context.push(forEachBeam(wiring, wiring.get('sourceMask')));
  if (!isNext('encoder_hidden_states')) return context;
  if (!hidden) throw badFile('its decoder takes encoder_hidden_states, but its encoder gives none');
  return [...context, hidden];
}

function forEachBeam(wiring: Wiring, name: string): string {
  return wiring.onCache('pick', [name, wiring.get('origins'), wiring.get('prompt')], { axis: [0] });
}

function callDecoder(wiring: Wiring, graph: Graph, inputs: readonly string[], count: number): Pass {
  const counts = [0, 1, BUFFER_WIRES.length].map((more) => inputs.length + more);
  checkCounts('decoder', graph, counts, 1 + Math.max(count, 1));
  const more = BUFFER_WIRES.slice(0, graph.inputs.length - inputs.length);
  if (more.length > 0) wiring.apply(bufferFeeds);
  const all = [...inputs, ...more.map((wire) => wiring.get(wire))];
  const [logits = '', ...caches] = wiring.call(graph, all);
  return { logits, caches };
}

function checkCounts(name: string, graph: Graph, inputs: readonly number[], outputs: number): void {
  if (inputs.includes(graph.inputs.length) && graph.outputs.length === outputs) return;
  throw badFile(
    `its ${name} must have ${inputs[0]} inputs and ${outputs} outputs, but has ${graph.inputs.length} and ${graph.outputs.length}`,
  );
}

/** `pattern` names the sizes that the decoder's first cache must state. */
function emptyCaches(
  wiring: Wiring,
  first: Port | undefined,
  count: number,
  pattern: readonly (number | string)[],
): string[] {
  const shape = pattern.map((size, axis) => {
    const stated = typeof size === 'number' ? size : first?.shape?.[axis];
    if (typeof stated === 'number') return stated;
    throw badFile(`its decoder's first cache must state the ${quote(`${size}`)} on axis ${axis}`);
  });
  const integers = { shape, isHalf: [Number(first?.dtype === 'float16')] };
  return Array.from({ length: count }, () =>
    wiring.onCache('empty', [wiring.get('tokens')], integers),
  );
}

function lengthened(wiring: Wiring, caches: readonly string[]): string[] {
  return caches.map((cache) => wiring.onCache('lengthen', [cache, wiring.get('places')]));
}

/** A name that is taken elsewhere in the model has been given a number. */
function isNamed(port: Port | undefined, name: string): boolean {
  return port?.name.split('#')[0] === name;
}
