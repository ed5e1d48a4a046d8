import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Backend, Client, ClientOptions, CompileOptions, Executable } from '../api.js';
import { createClient } from '../backends/create-client.js';
import { TensorportError } from '../errors.js';
import { type ConformancePrograms, STABLEHLO_PROGRAMS } from './programs.js';
import { prepareSlowRun, type SlowRun } from './slow-run.js';

/**
 * How the suite treats one backend.
 * @public
 */
export interface ConformanceOptions<O extends ClientOptions = ClientOptions> {
  /**
   * What to leave out, each with its reason. A key is a test's name, such as `cache.damageIsAMiss`, or
   * the part before the dot, such as `workers` or `complex128`. Any other key is an error. A dtype
   * that the client lacks must be here.
   */
  readonly skip?: Readonly<Record<string, string>>;
  /** Passed to `createClient`. Ask for two devices where the backend can have them. */
  readonly clientOptions?: O;
  /** For a backend that takes no StableHLO. One with no formats at all needs none. */
  readonly programs?: ConformancePrograms;
  /**
   * The URL of a module that plain Node can import, whose default export is the backend. Checks
   * that start processes or workers are skipped without it. If the programs hold functions, which
   * cannot be sent to a process, the module must also export them as `programs`.
   */
  readonly module?: string | URL;
  /**
   * Environment variables under which a new process refuses an addon external buffers, as Electron
   * does. The check of that is skipped without them.
   */
  readonly withoutExternalBuffers?: Readonly<Record<string, string | undefined>>;
}

/** Tests by name. Each gets a client of its own. */
export type Checks = Readonly<Record<string, (subject: Subject, client: Client) => Promise<void>>>;

/** The backend as one check sees it. Closing it removes whatever the check left behind. */
export class Subject {
  readonly folder: string = mkdtempSync(join(tmpdir(), 'tensorport-conformance-'));
  readonly cacheFolder: string = join(this.folder, 'cache');
  readonly #clients: WeakRef<Client>[] = [];
  readonly #usersCache = process.env.TENSORPORT_COMPILE_CACHE;
  #formats: readonly string[] = [];

  constructor(
    readonly backend: Backend,
    readonly options: ConformanceOptions,
    readonly skip: (reason: string) => never,
  ) {
    process.env.TENSORPORT_COMPILE_CACHE = this.cacheFolder;
  }

  get runsPrograms(): boolean {
    return this.#formats.length > 0;
  }

  /** Asking for them skips the check on a backend that has only the memory half. */
  get programs(): ConformancePrograms {
    if (!this.runsPrograms) this.skip('the backend runs no programs');
    if (this.options.programs) return this.options.programs;
    if (this.#formats.includes('stablehlo')) return STABLEHLO_PROGRAMS;
    throw new TensorportError('INVALID_ARGUMENT', 'the backend takes no StableHLO.', {
      fix: `Pass programs to describeBackend, in one of ${this.#formats.join(', ')}.`,
    });
  }

  /** Asking for it skips the check if there is none. */
  get module(): string {
    return String(this.options.module ?? this.skip('describeBackend was given no module'));
  }

  async connect(): Promise<Client> {
    const client = await createClient(this.backend, this.options.clientOptions);
    this.#clients.push(new WeakRef(client));
    this.#formats = client.formats;
    return client;
  }

  /** Compiles the sum and difference of two float32 vectors of four. */
  arithmetic(client: Client, options?: CompileOptions): Promise<Executable> {
    return client.compile(this.programs.sumAndDifference([4], options?.donatable), options);
  }

  slowRun(client: Client): Promise<SlowRun> {
    return prepareSlowRun(client, this.programs.slow);
  }

  async close(): Promise<void> {
    try {
      for (const client of this.#clients) await client.deref()?.dispose();
    } finally {
      if (this.#usersCache === undefined) delete process.env.TENSORPORT_COMPILE_CACHE;
      else process.env.TENSORPORT_COMPILE_CACHE = this.#usersCache;
      rmSync(this.folder, { recursive: true, force: true });
    }
  }
}
