import { type Client, type Executable, type Tensor, TensorportError } from '@tensorport/core';
import type { OnnxFile } from '@tensorport/weights-mmap/onnx';
import type { ShapeRanges } from '../api.js';
import { quote, unsupported } from '../errors.js';
import type { Call, Runner } from './runner.js';
import { Shelf } from './shelf.js';

/** Each holds a copy of the weights. */
const MAX_PLANS = 8;

/** The bytes of each external file, by the location that the model gives it. */
interface ExternalFiles {
  readonly contents: Readonly<Record<string, readonly Uint8Array[]>>;
}

/** Runs a model on a client that takes the format `onnx` itself. */
export class Handover implements Runner {
  readonly #client: Client;
  readonly #program: { format: 'onnx'; source: Uint8Array; externalData?: ExternalFiles };
  readonly #ranges: ShapeRanges;
  readonly #plans = new Shelf<Executable>(MAX_PLANS);

  /** A later shape needs the whole model again, so the client never reads its files. */
  static async open(file: OnnxFile, client: Client, ranges: ShapeRanges): Promise<Handover> {
    const external = await file.keepWhole();
    const files = external.size > 0 ? { contents: Object.fromEntries(external) } : undefined;
    return new Handover(client, file.bytes(), files, ranges);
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

  run(call: Call): Promise<void> {
    const { frame, signal } = call;
    return this.#use(call, async (executable) => {
      const inputs = executable.inputs.map(({ name }) => frame.tensor(name));
      const outputs = await executable.run(inputs, { signal });
      for (const [position, { name }] of executable.outputs.entries()) {
        frame.hold(name, outputs[position] as Tensor);
      }
      const absent = call.outputs.find(({ name }) => !frame.get(name));
      if (absent) throw unsupported(`on ${this.#client.backend}, the output ${quote(absent.name)}`);
    });
  }

  prepare(call: Call): Promise<void> {
    return this.#use(call, async () => {});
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

  /** An input that varies, and has no range, is built for the shape that came. */
  #use(call: Call, work: (executable: Executable) => Promise<void>): Promise<void> {
    const varying = call.inputs.filter(({ shape }) => !shape.every(Number.isInteger));
    const shapes = Object.fromEntries(
      varying.map(({ name }) => {
        const { shape } = call.frame.get(name);
        const hasRange = Object.hasOwn(this.#ranges, name);
        return [name, hasRange ? this.#ranges[name] : { min: shape, opt: shape, max: shape }];
      }),
    );
    const compile = (signal: AbortSignal): Promise<Executable> => {
      const options = { shapes, signal };
      return this.#client.compile(this.#program, options);
    };
    return this.#plans.use(JSON.stringify(shapes), compile, call.signal, work);
  }
}
