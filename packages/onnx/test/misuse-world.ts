// A program that uses models carelessly, and knows what each of its calls may come to.

import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { hostTensor, TensorportError } from '@tensorport/core';
import { GraphBuilder, typeCode } from '@tensorport/onnx-builder';
import { expect } from 'vitest';
import { loadModel } from '../src/index.js';
import { JUNK, PLACES } from './junk.js';
import { bytesInUse } from './peer.js';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

/** Enough weights for requests to be merged. */
const TABLE = Float32Array.from({ length: 2 ** 18 }, (_, at) => at % 7);

/** An output that is computed, one with weights and a check, and one that is just an input. */
const OUTPUTS = {
  sum: (a, b) => (a.length === b.length ? a.map((x, at) => Math.fround(x + b[at])) : undefined),
  found: (a) => (a.every((x) => x < TABLE.length) ? a.map((x) => TABLE[x]) : undefined),
  same: (a) => a,
};

export const bytes = (() => {
  const graph = new GraphBuilder();
  graph.node('Add', [graph.input('a', 'float32', ['n']), graph.input('b', 'float32')], ['sum']);
  const table = { dtype: 'float32', shape: [TABLE.length], data: TABLE };
  graph.node('Gather', [table, graph.apply('Cast', ['a'], { to: typeCode('int64') })], ['found']);
  graph.node('Identity', ['a'], ['same']);
  for (const name of Object.keys(OUTPUTS)) graph.output(name, 'float32', ['n']);
  return graph.toModel();
})();

const floats = (values) => hostTensor('float32', [values.length], values);
const pick = (list, choice) => list[choice % list.length];

/** Junk may happen to be right. Otherwise the error has a code that blames the caller. */
export async function expectCoded(place, junk, model) {
  const [feeds, shapes] = [floats([1, 2]), [2]].map((each) => ({ a: each, b: each }));
  const setting = { bytes, model, client: model.client, feeds, shapes };
  const [{ status, value, reason }] = await Promise.allSettled([PLACES[place](setting, junk)]);
  await (value?.[Symbol.asyncDispose] ?? value?.[Symbol.dispose])?.call(value);
  if (status === 'fulfilled') return;
  expect(reason, `${place}, with junk ${JUNK.indexOf(junk)}`).toBeInstanceOf(TensorportError);
  expect(reason.code, reason.message).not.toBe('INTERNAL');
}

/** Steps never wait for the calls that they make, so each meets the others in any state. */
export class World {
  #client;
  #isOpen = true;
  #models = [];
  /** Each is `{ tensor, values, isDisposed }`. */
  #tensors = [];
  #controllers = [];
  /** Each settles once a call has, and its outcome has been judged. */
  #verdicts = [];
  rightRuns = 0;

  constructor(client) {
    this.#client = client;
  }

  async load() {
    const loading = loadModel(bytes, { client: this.#client });
    if (this.#isOpen) this.#models.push({ model: await loading, isDisposed: false });
    else await expect(loading).rejects.toMatchObject({ code: 'DISPOSED' });
  }

  run({ which, a, b, outputs, donates }) {
    const { model, isDisposed } = pick(this.#models, which);
    const given = [a, b].map((feed) => this.#feed(feed));
    const expected = (outputs ?? Object.keys(OUTPUTS)).map((name) => [
      name,
      OUTPUTS[name](given[0].values, given[1].values),
    ]);
    const errors = [
      ...(isDisposed || given.some((feed) => feed.isDisposed) ? ['DISPOSED'] : []),
      ...(expected.some(([, values]) => !values) ? ['INVALID_ARGUMENT'] : []),
    ];
    const donated = donates && 'isDisposed' in given[0] ? [given[0]] : [];
    const feeds = { b: given[1].tensor, a: given[0].tensor };
    const donate = donated.map(({ tensor }) => tensor);
    this.#call(
      (signal) => model.run(feeds, { outputs, donate, signal }),
      errors,
      (results) => this.#keep(results, expected),
    );
    for (const held of donated) held.isDisposed = true;
    for (const { tensor } of given) tensor.data?.fill(Number.NaN);
  }

  burst({ which, a }) {
    for (let count = 0; count < 4; count++) this.run({ which, a, b: a });
  }

  warmUp({ which, a: { values } }) {
    const { model, isDisposed } = pick(this.#models, which);
    const shapes = [{ a: [values.length], b: [values.length] }];
    this.#call((signal) => model.warmUp(shapes, { signal }), isDisposed ? ['DISPOSED'] : []);
  }

  read({ which }) {
    const held = pick(this.#tensors, which);
    if (!held) return;
    this.#call(
      (signal) => held.tensor.read({ signal }),
      held.isDisposed ? ['DISPOSED'] : [],
      (data) => expect([...data]).toEqual(held.values),
    );
  }

  junk({ which, a, b }) {
    const place = pick(Object.keys(PLACES), a.which);
    this.#watch(expectCoded(place, pick(JUNK, b.which), pick(this.#models, which).model));
  }

  abort({ which }) {
    pick(this.#controllers.slice(-4), which)?.abort(new Error('aborted'));
  }

  disposeTensor({ which }) {
    const held = pick(this.#tensors.slice(-6), which);
    held?.tensor.dispose();
    if (held) held.isDisposed = true;
  }

  disposeModel({ which }) {
    const held = pick(this.#models, which);
    held.isDisposed = true;
    this.#watch(held.model.dispose());
  }

  disposeClient() {
    this.#isOpen = false;
    this.#watch(this.#client.dispose());
  }

  forget() {
    this.#tensors.shift();
    if (this.#models.length > 1) this.#models.shift();
    collect();
  }

  async pause({ which }) {
    for (let turn = 0; turn < which % 16; turn++) await setImmediate();
  }

  async settle() {
    while (this.#verdicts.length > 0) await Promise.all(this.#verdicts.splice(0));
  }

  /** Every result outlives its model, and in the end nothing is left on the device. */
  async finish() {
    await this.settle();
    for (const which of this.#models.keys()) this.disposeModel({ which });
    await this.settle();
    for (const which of this.#tensors.keys()) this.read({ which });
    await this.settle();
    for (const { tensor } of this.#tensors) tensor.dispose();
    if (!this.#isOpen) return;
    const left = () => {
      if (bytesInUse(this.#client) > 0) collect();
      return bytesInUse(this.#client);
    };
    await expect.poll(left, { timeout: 30_000 }).toBe(0);
  }

  /** An earlier result, or a host tensor. */
  #feed({ which, values, isResult }) {
    const held = isResult && pick(this.#tensors.slice(-6), which);
    return held || { tensor: floats(values), values };
  }

  #keep(results, expected) {
    expect(Object.keys(results)).toEqual(expected.map(([name]) => name));
    for (const [name, values] of expected) {
      expect(results[name].shape).toEqual([values.length]);
      this.#tensors.push({ tensor: results[name], values, isDisposed: false });
      this.read({ which: this.#tensors.length - 1 });
    }
    this.rightRuns++;
  }

  /** The call must fail with one of `errors`, if there are any. Only an abort or the client's end excuses it. */
  #call(start, errors, onValue?) {
    const controller = new AbortController();
    this.#controllers.push(controller);
    const onError = (error) => {
      if (controller.signal.aborted && error === controller.signal.reason) return;
      expect([...errors, ...(this.#isOpen ? [] : ['DISPOSED'])], `${error}`).toContain(error.code);
    };
    const onSuccess = (value) => {
      expect(errors, 'the errors that it should have failed with').toEqual([]);
      onValue?.(value);
    };
    this.#watch(start(controller.signal).then(onSuccess, onError));
  }

  #watch(verdict) {
    // `settle` reports it.
    verdict.catch(() => {});
    this.#verdicts.push(verdict);
  }
}
