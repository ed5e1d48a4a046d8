import type {
  BackendStatus,
  Buffer,
  Client,
  CompileOptions,
  Device,
  Executable,
  Kernels,
  LoadExecutableOptions,
  PlaceOptions,
  Program,
  Tensor,
} from '../api.js';
import { turnAfter } from '../budget/garbage.js';
import type { Driver, DriverExecutable, Fingerprint, Perform } from '../driver.js';
import type { DType } from '../dtypes.js';
import { invalidArgument, TensorportError } from '../errors.js';
import { bytesOf, isBytes } from '../host/arrays.js';
import { checkHostTensor, type HostBytes, type HostTensor } from '../host/host-tensor.js';
import { checkShape, isSize } from '../shape.js';
import { borrow } from './borrow.js';
import { compile, loadExecutable } from './compile.js';
import { Connection } from './connection.js';
import { Place } from './device.js';
import { DeviceExecutable } from './executable.js';
import { LoadedProgram } from './loaded-program.js';
import type { Storage } from './storage.js';
import { bufferType, DeviceBuffer, DeviceTensor } from './tensor.js';
import { allocateZeros, upload } from './upload.js';

/** How many turns of the event loop there are, at least, in uploading as much as fits in memory. */
const TURNS_TO_FILL = 32;

// Nobody is left to hear of a failure here, and an unhandled rejection would end the process.
function abandon(connection: Connection): void {
  connection.close().catch(() => {});
}

const forgotten = new FinalizationRegistry(abandon);

/**
 * The public `Client` over a driver. A backend returns one, or a subclass with members of its own.
 * The driver must not refer to it, or garbage collection could never free a forgotten one.
 * `E` is the type of its executables, with the members that the driver adds.
 * @public
 */
export class DriverClient<E extends Executable = Executable> implements Client {
  readonly backend: string;
  readonly platform: string;
  readonly devices: readonly Device[];
  readonly formats: readonly string[];
  readonly dtypes: readonly DType[];
  readonly kernels: Kernels;
  readonly passedOver: readonly BackendStatus[] = [];
  readonly #connection: Connection;
  readonly #home: Place;

  constructor(driver: Driver) {
    const connection = new Connection(driver);
    const places = driver.devices.map((device, at) => new Place(this, connection, at, device));
    if (!places[0]) {
      abandon(connection);
      throw new TensorportError('NO_DEVICE', `${driver.backend} found no device.`);
    }
    this.#connection = connection;
    this.#home = places[0];
    this.backend = driver.backend;
    this.platform = driver.platform;
    this.devices = Object.freeze(places.map((place) => place.device));
    this.formats = Object.freeze([...(driver.compiler?.formats ?? [])]);
    this.dtypes = Object.freeze([...driver.dtypes]);
    this.kernels = driver.compiler?.kernels ?? {};
    forgotten.register(this, connection, this);
  }

  /** What its saved executables depend on. Undefined for a client that runs no programs. */
  get fingerprint(): Fingerprint | undefined {
    return this.#connection.driver.compiler?.fingerprint;
  }

  buffer(contents: number | Uint8Array, options?: PlaceOptions): Promise<Buffer> {
    return this.perform(options, async (signal) => {
      if (isSize(contents)) {
        checkShape([contents], 'the buffer');
        const zeros = allocateZeros(this.#placeOf(options), bufferType(contents), signal);
        return new DeviceBuffer(await zeros);
      }
      if (!isBytes(contents)) {
        throw invalidArgument('contents', 'a number of bytes or a Uint8Array', contents);
      }
      const host = { ...bufferType(contents.length), bytes: bytesOf(contents) };
      return new DeviceBuffer(await this.#store(host, options));
    });
  }

  tensor<D extends DType>(host: HostTensor<D>, options?: PlaceOptions): Promise<Tensor<D>> {
    return this.perform(options, async () => {
      return new DeviceTensor<D>(await this.#store(checkHostTensor(host, 'the tensor'), options));
    });
  }

  compile(program: Program, options?: CompileOptions): Promise<E> {
    return this.perform(options, () => compile(this.#home, program, options) as Promise<E>);
  }

  loadExecutable(serialized: Uint8Array, options?: LoadExecutableOptions): Promise<E> {
    return this.perform(
      options,
      () => loadExecutable(this.#home, serialized, options) as Promise<E>,
    );
  }

  dispose(): Promise<void> {
    forgotten.unregister(this);
    return this.#connection.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  /** Runs one of a subclass's own methods as work that `dispose` waits for. */
  protected readonly perform: Perform = (options, work) =>
    this.#connection.activity.perform(options, work);

  /** For a subclass's blocking methods: throws `DISPOSED` once `dispose` has been called. */
  protected checkOpen(): void {
    this.#connection.activity.check();
  }

  /** Takes over an executable that a subclass made by other means than `compile`. */
  protected adopt(executable: DriverExecutable<unknown>): E {
    return new DeviceExecutable(new LoadedProgram(this.#home, executable, [])) as Executable as E;
  }

  #placeOf({ device }: PlaceOptions = {}): Place {
    const place = device === undefined ? this.#home : Place.of(device);
    if (place.connection === this.#connection) return place;
    throw new TensorportError('INVALID_ARGUMENT', `the device ${place} is another client's.`, {
      fix: 'Call device.client instead.',
    });
  }

  /** The turns let a later upload, which cannot wait, find the tensors that the caller has dropped. */
  async #store(host: HostBytes, options: PlaceOptions | undefined): Promise<Storage> {
    try {
      return await this.#place(host, options);
    } finally {
      await turnAfter(host.bytes.length, this.#connection.memoryLimit / TURNS_TO_FILL);
    }
  }

  #place(host: HostBytes, options: PlaceOptions = {}): Storage | Promise<Storage> {
    const place = this.#placeOf(options);
    const { copy = 'always', signal } = options;
    if (copy === 'always') return upload(place, host);
    if (copy === 'if-needed' || copy === 'never') return borrow(place, host, copy, signal);
    throw invalidArgument('copy', "'always', 'if-needed' or 'never'", copy);
  }
}
