// Wrong values of every type, and every place where a caller could put one.

import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadModel } from '../src/index.js';

const cycle = {};
cycle.shape = cycle;

export const JUNK = [
  ...[undefined, null, true, false, 0, -1, 1.5, Number.NaN, Infinity, 2 ** 53, 1n, '', 'junk'],
  ...[Symbol('junk'), () => {}, class {}, {}, Object.create(null), cycle, { length: 2 ** 31 }],
  ...[[], [undefined], [null], [-1], ['junk'], [[]], [{}], [Symbol('junk')], [1n], new Array(2)],
  ...[new Array(2 ** 31), new Map(), new Set([1]), new Date(0), /junk/, new Error('junk')],
  ...[new ArrayBuffer(8), new DataView(new ArrayBuffer(8)), new Uint8Array(2 ** 28)],
  ...[new Float64Array(2), Promise.resolve(), new AbortController(), new URL('junk:junk')],
];

/** No folder has this name, so a save that passes its checks writes nothing. */
const NOWHERE = join(tmpdir(), 'tensorport-nowhere', 'model.tpm');

/** Each makes a call with `junk` in one place. `feeds` are right for the model, and include `a`. */
export const PLACES = {
  source: ({ client }, junk) => loadModel(junk, { client }),
  ...optionsOf(
    'loadModel',
    'client shapes seed precision queueLimit allowSaved inMemory externalData signal',
    ({ bytes, client }, options) => loadModel(bytes, withDefaults({ client }, options)),
  ),
  feeds: ({ model }, junk) => model.run(junk),
  feed: ({ model, feeds }, junk) => model.run({ ...feeds, a: junk }),
  ...Object.fromEntries(
    ['dtype', 'shape', 'data'].map((field) => [
      `feed.${field}`,
      ({ model, feeds }, junk) => model.run({ ...feeds, a: { ...feeds.a, [field]: junk } }),
    ]),
  ),
  ...optionsOf('run', 'outputs donate signal', ({ model, feeds }, options) =>
    model.run(feeds, options),
  ),
  'warmUp(shapes)': ({ model }, junk) => model.warmUp(junk),
  'warmUp([shapes])': ({ model }, junk) => model.warmUp([junk]),
  'warmUp([{ a }])': ({ model, shapes }, junk) => model.warmUp([{ ...shapes, a: junk }]),
  ...optionsOf('warmUp', 'signal', ({ model }, options) => model.warmUp([], options)),
  'save(path)': ({ model, shapes }, junk) =>
    model.save(typeof junk === 'string' ? NOWHERE : junk, { shapes: [shapes] }),
  ...optionsOf('save', 'shapes exact target signal', ({ model, shapes }, options) =>
    model.save(NOWHERE, withDefaults({ shapes: [shapes] }, options)),
  ),
};

function optionsOf(method, names, call) {
  const each = names
    .split(' ')
    .map((name) => [`${method}({ ${name} })`, (setting, junk) => call(setting, { [name]: junk })]);
  return { [`${method}(options)`]: call, ...Object.fromEntries(each) };
}

function withDefaults(defaults, options) {
  return options?.constructor === Object ? { ...defaults, ...options } : options;
}
