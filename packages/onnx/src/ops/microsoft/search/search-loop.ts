// A search is a Loop whose body is the decoder, followed by the parts that choose the next tokens.
// So each token takes one run, and the caches never leave the device.

import { badFile, unsupported } from '@tensorport/graph';
import { type Attribute, identity, type Node, type Port, readsOf } from '../../../read/graph.js';
import type { Names } from '../../../read/scopes.js';
import { Attributes } from '../../attributes.js';
import { Loop } from '../../control.js';
import type { Operator } from '../../operator.js';
import { DECODER_PARTS, type Decoder, openDecoder, type Pass } from './decoders.js';
import { CACHE_PARTS, roomLeft } from './feeds.js';
import { settingsOf } from './settings.js';
import type { Inputs, Wire } from './wires.js';
import { type Part, Wiring } from './wiring.js';

const SUBGRAPHS = ['decoder', 'init_decoder', 'encoder'];

/** What differs from one search to the next. */
export interface Search {
  /** By their positions. One with no wire cannot change the result. */
  readonly inputs: readonly (keyof Inputs | undefined)[];
  /** One with no wire is refused, under that name. */
  readonly outputs: readonly (Wire | { readonly refused: string })[];
  readonly defaultType: number;
  /** They write the wires that the search carries from token to token, apart from `tokens` and `isDone`. */
  readonly open: readonly Part[];
  /** From `logits` to longer `tokens`. If they write `parents`, the caches follow those. */
  readonly choose: readonly Part[];
  readonly close: readonly Part[];
  /** For `stepScores`, and for an output that comes from the first logits. */
  readonly stack?: Part;
  readonly onFirst?: Part;
}

export function searching(search: Search): Operator {
  const { open, choose, close, stack, onFirst } = search;
  const parts = [...open, ...choose, ...close, stack, onFirst, roomLeft, ...DECODER_PARTS];
  return {
    ...Loop,
    leastInputs: 2,
    mostInputs: search.inputs.length,
    parts: {
      ...CACHE_PARTS,
      ...Object.fromEntries(parts.flatMap((x) => (x ? [[x.name, x]] : []))),
    },
    split: (node, names) => split(search, node, names),
  };
}

function split(search: Search, node: Node, names: Names): Node[] {
  const wanted = outputsOf(search, node);
  const attributes = new Attributes(node.attributes);
  const type = attributes.int('model_type', search.defaultType);
  if (attributes.flag('decoder_output_cross_qk')) throw unsupported('decoder_output_cross_qk');
  const wiring = wiringOf(search, node, names, type);
  const decoder = openDecoder(wiring, attributes, type);
  settingsOf(attributes);
  attributes.checkAllRead();

  wiring.apply(...search.open);
  let { caches } = decoder;
  if (decoder.logits) {
    caches = advance(wiring, search, decoder, decoder);
    wiring.set('firstScores', wiring.get('scores'));
    if (search.onFirst) wiring.apply(search.onFirst);
  }
  addLoop(wiring, node, { search, decoder, caches, stacks: wanted.has('stepScores') });
  wiring.apply(...search.close);
  if (search.stack && wanted.has('stepScores')) wiring.apply(search.stack);
  for (const [wire, name] of wanted) {
    if (!wiring.get(wire)) throw badFile('its encoder must give logits');
    wiring.nodes.push(identity(wiring.get(wire), name));
  }
  return wiring.nodes;
}

/** The name of each output that the node has. */
function outputsOf(search: Search, node: Node): Map<Wire, string> {
  const wanted = new Map<Wire, string>();
  for (const [at, name] of node.outputs.entries()) {
    if (name === '') continue;
    const wire = search.outputs[at];
    if (!wire) throw badFile(`it has no output ${at}`);
    if (typeof wire === 'object') throw unsupported(`the output ${wire.refused}`);
    wanted.set(wire, name);
  }
  return wanted;
}

function wiringOf(search: Search, node: Node, names: Names, type: number): Wiring {
  const attributes = new Map([...node.attributes].filter(([name]) => !SUBGRAPHS.includes(name)));
  const wires = search.inputs.flatMap((wire, at) => {
    // Only Whisper has a processor to choose.
    const isUsed = wire && (wire !== 'processor' || type === 2);
    return isUsed ? [[wire, node.inputs[at] ?? ''] as const] : [];
  });
  return new Wiring({ ...node, attributes }, names, wires);
}

/** Chooses the next tokens, and returns the caches that go with them. */
function advance(wiring: Wiring, search: Search, decoder: Decoder, pass: Pass): readonly string[] {
  wiring.set('logits', pass.logits);
  wiring.apply(...search.choose, ...decoder.update);
  const parents = wiring.get('parents');
  if (!parents) return pass.caches;
  return pass.caches.map((cache) =>
    wiring.onCache('pick', [cache, parents, wiring.get('tokens')], { axis: [decoder.rowAxis] }),
  );
}

interface Looped {
  readonly search: Search;
  readonly decoder: Decoder;
  readonly caches: readonly string[];
  /** Whether the scores of each step are wanted. */
  readonly stacks: boolean;
}

function addLoop(outer: Wiring, node: Node, { search, decoder, caches, stacks }: Looped): void {
  const own = search.open.flatMap(({ writes }) => writes);
  const state: Wire[] = ['tokens', 'isDone', ...own, ...decoder.state];
  const carried = (on: Wiring): string[] => state.map((wire) => on.get(wire));
  const renew = (on: Wiring): void => {
    for (const wire of state) on.set(wire, on.fresh(wire));
  };
  outer.apply(roomLeft);
  const initial = [outer.get('room'), outer.get('going'), ...carried(outer), ...caches];

  const body = outer.fork();
  renew(body);
  const past = caches.map(() => body.fresh('past'));
  const inputs = [body.fresh('step'), body.fresh('going'), ...carried(body), ...past];
  const present = advance(body, search, decoder, decoder.step(body, past));
  const outputPorts = [body.get('going'), ...carried(body), ...present].map(untyped);
  // A loop that never runs needs a type for what it stacks.
  if (stacks) outputPorts.push({ name: body.get('scores'), dtype: 'float32', shape: [0, 0] });

  renew(outer);
  if (stacks) outer.set('laterScores', outer.fresh('scores'));
  const outputs = [...carried(outer), ...caches.map(() => ''), outer.get('laterScores')];
  outer.nodes.push({
    ...node,
    ...loopAround(body, inputs.map(untyped), outputPorts),
    inputs: initial,
    outputs: stacks ? outputs : outputs.slice(0, state.length),
  });
}

function untyped(name: string): Port {
  return { name, dtype: undefined, shape: undefined };
}

/** What makes a node the Loop of this body. */
function loopAround(
  body: Wiring,
  inputs: readonly Port[],
  results: readonly Port[],
): Pick<Node, 'attributes' | 'captures'> {
  // Each output needs a name of its own, even if it passes an input on.
  const outputs = results.map((port) => ({ ...port, name: body.fresh(port.name) }));
  const ends = results.map(({ name }, at) => identity(name, (outputs[at] as Port).name));
  const nodes = body.nodes.concat(ends);
  const given = inputs.map(({ name }) => name);
  const defined = new Set(['', ...given, ...nodes.flatMap((inner) => inner.outputs)]);
  const value = { inputs, outputs, nodes, weights: new Map() };
  return {
    attributes: new Map<string, Attribute>([['body', { kind: 'graph', value }]]),
    captures: [...new Set(nodes.flatMap(readsOf))].filter((name) => !defined.has(name)),
  };
}
