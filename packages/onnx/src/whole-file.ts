import { type Client, type Executable, type Tensor, TensorportError } from '@tensorport/core';
import {
  type Call,
  ExecutableCache,
  type Match,
  type ModelSource,
  quote,
  type ShapeRanges,
  type Stage,
  unsupported,
} from '@tensorport/graph';
import { Sizes } from '@tensorport/graph/ir';
import type { OnnxFile } from '@tensorport/weights-mmap/onnx';

/** Each holds a copy of the weights. */
const MAX_PLANS = 8;

/** The bytes of each external file, by the location that the model gives it. */
interface ExternalFiles {
  readonly contents: Readonly<Record<string, readonly Uint8Array[]>>;
}

/** A model on a client that takes the format `onnx` itself, and so has one stage. */
export class WholeFile implements ModelSource {
  readonly draws = false;
  readonly #client: Client;
  readonly #program: { format: 'onnx'; source: Uint8Array; externalData?: ExternalFiles };
  readonly #ranges: ShapeRanges;
  readonly #plans = new ExecutableCache<Executable>(MAX_PLANS);

  /** A later shape needs the whole model again, so the client never reads its files. */
  static async open(file: OnnxFile, client: Client, ranges: ShapeRanges): Promise<WholeFile> {
    const external = await file.keepWhole();
    const files = external.size > 0 ? { contents: Object.fromEntries(external) } : undefined;
    return new WholeFile(client, file.bytes(), files, ranges);
  }

  private constructor(
    client: Client,
    source: Uint8Array,
    externalData: ExternalFiles | undefined,
    ranges: ShapeRanges,
  ) {
    this.#client = client;
    this.#program = { format: 'onnx', source, ...(externalData && { externalData }) };
    this.#ranges = ranges;
  }

  firstStage(call: Call): Stage {
    const shapes = this.#rangesFor(call);
    const inputs = call.inputs.map(({ name }) => name);
    const outputs = call.outputs.map(({ name }) => name);
    const match: Match = {
      sizes: new Sizes([]),
      plan: {
        kept: new Set(),
        program: {
          inputs,
          outputs,
          run: (tensors, _, signal) =>
            this.#use(shapes, signal, (executable) => {
              const byName = new Map(inputs.map((name, at) => [name, tensors[at] as Tensor]));
              return this.#run(executable, byName, outputs, signal);
            }),
          prepare: (_, signal) => this.#use(shapes, signal, async () => {}),
        },
      },
    };
    return { match: async () => match, foresee: async () => [match] };
  }

  async save(): Promise<void> {
    throw new TensorportError(
      'UNSUPPORTED',
      `the ${this.#client.backend} client compiles ONNX itself, so model.save has nothing to write.`,
      { fix: 'Save a plan with buildPlan from @tensorport/tensorrt.' },
    );
  }

  async dispose(): Promise<void> {
    this.#plans.clear();
  }

  /** A plan has its own order of inputs and outputs, and gives all of the outputs. */
  async #run(
    executable: Executable,
    inputs: ReadonlyMap<string, Tensor>,
    wanted: readonly string[],
    signal: AbortSignal | undefined,
  ): Promise<Tensor[]> {
    const ordered = executable.inputs.map(({ name }) => inputs.get(name) as Tensor);
    using outputs = await executable.run(ordered, { signal });
    const byName = new Map(executable.outputs.map(({ name }, at) => [name, outputs[at]]));
    const results = wanted.map((name) => {
      const result = byName.get(name) ?? inputs.get(name);
      if (result) return result;
      throw unsupported(`on ${this.#client.backend}, the output ${quote(name)}`);
    });
    return results.map((result) => result.clone());
  }

  /** An input that varies, and has no range, is built for the shape that came. */
  #rangesFor({ inputs, frame }: Call): ShapeRanges {
    const varying = inputs.filter(({ shape }) => !shape.every(Number.isInteger));
    return Object.fromEntries(
      varying.map(({ name }) => {
        const { shape } = frame.get(name);
        const given = Object.hasOwn(this.#ranges, name) ? this.#ranges[name] : undefined;
        return [name, given ?? { min: shape, opt: shape, max: shape }];
      }),
    );
  }

  #use<T>(
    shapes: ShapeRanges,
    signal: AbortSignal | undefined,
    work: (executable: Executable) => Promise<T>,
  ): Promise<T> {
    const compile = (cancel: AbortSignal): Promise<Executable> => {
      const options = { shapes, signal: cancel };
      return this.#client.compile(this.#program, options);
    };
    return this.#plans.use(JSON.stringify(shapes), compile, signal, work);
  }
}
