// onnxruntime-common has one table of backends, where whoever registers `cpu` first keeps it. So that
// onnxruntime-node can be in the same process, our sessions ask that table for names of their own.

import {
  type Backend,
  InferenceSession as CommonSession,
  type Tensor as CommonTensor,
  registerBackend,
} from 'onnxruntime-common';
import { carryOtherValues } from './carried-values.cjs';
import { listSupportedBackends } from './provider-names.cjs';
import { loadRuntime } from './runtime.cjs';
import { Tensor } from './tensor-class.cjs';

type Create = (...args: unknown[]) => Promise<CommonSession>;
type Provider = CommonSession.ExecutionProviderConfig;

const NAMES = listSupportedBackends().map(({ name }) => name);
/** An app may hold several copies of this package, which share that table. */
const PREFIX = `${__dirname}:`;
const ORIGINAL = Symbol.for('tensorport.InferenceSession.create');
/** A name with this priority is taken only by a session that lists it. */
const UNLISTED = -1;
/** Below onnxruntime-node's 100, and above the backends of onnxruntime-web. */
const SECOND = 99;

// One object for all names, or onnxruntime-common would drop every provider after the first.
const backend: Backend = {
  async init() {},
  async createInferenceSessionHandler(source, options = {}) {
    const providers = listedIn(options).map((provider) =>
      renamed(provider, nameOf(provider).replace(PREFIX, '')),
    );
    const TensorClass = Tensor as unknown as typeof CommonTensor;
    const { openHandler } = await loadRuntime();
    return openHandler({ globals: globalThis, TensorClass, source, providers, options });
  },
};
for (const name of NAMES) registerBackend(PREFIX + name, backend, UNLISTED);

const original: Create = Reflect.get(CommonSession.create, ORIGINAL) ?? CommonSession.create;
const createCommon: Create = (...args) => original(...args).then(carryOtherValues);

/**
 * A program may also take the class from onnxruntime-common. Only its `create` claims the plain names, and
 * by then onnxruntime-node has them, if the program uses it.
 */
function claimAndCreate(...args: unknown[]): Promise<CommonSession> {
  for (const name of NAMES) registerBackend(name, backend, SECOND);
  return createCommon(...args);
}
CommonSession.create = Object.assign(claimAndCreate, { [ORIGINAL]: original });

/** onnxruntime-common's class, with a `create` that always leads to tensorport. */
export function InferenceSession(): void {}
InferenceSession.prototype = Reflect.get(CommonSession, 'prototype') as CommonSession;

InferenceSession.create = async (source: unknown, ...rest: unknown[]): Promise<CommonSession> => {
  const [offset, length, last] = rest;
  if (typeof offset !== 'number') return createCommon(source, withOwnNames(offset));
  const remainder = (source as ArrayBuffer)?.byteLength - offset;
  return createCommon(source, offset, length ?? remainder, withOwnNames(last));
};

/** What is no object stays as it is, for onnxruntime-common to refuse. */
function withOwnNames(options: unknown = {}): unknown {
  if (typeof options !== 'object' || options === null) return options;
  const listed = listedIn(options);
  // Libraries list `wasm` after it, of which older versions of onnxruntime-common say nothing.
  const end = listed.findIndex((provider) => nameOf(provider) === 'cpu') + 1 || listed.length;
  const value = listed.slice(0, end).map((provider) => {
    const name = nameOf(provider);
    return NAMES.includes(name) ? renamed(provider, PREFIX + name) : provider;
  });
  return Object.create(options, { executionProviders: { value, writable: true } });
}

function listedIn({ executionProviders }: CommonSession.SessionOptions): readonly Provider[] {
  return executionProviders?.length ? executionProviders : ['cpu'];
}

function nameOf(provider: Provider): string {
  return typeof provider === 'string' ? provider : provider.name;
}

function renamed(provider: Provider, name: string): CommonSession.ExecutionProviderOption {
  return typeof provider === 'string' ? { name } : { ...provider, name };
}
