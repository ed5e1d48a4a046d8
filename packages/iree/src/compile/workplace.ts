import { type ChildProcess, spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { checkDescriptors, removeAbandoned, temporaryName } from '@tensorport/core/backend';

const PREFIX = 'tensorport-iree';
/** Both ends of the pipes of the janitor and of the compiler, and of those that report their start. */
const SPAWN_DESCRIPTORS = 12;

/** Each line of its input names the process group to kill. It acts when that input closes. */
const JANITOR = `group=; while read -r line; do group=$line; done
[ -z "$group" ] || kill -s KILL -- "-$group"
rm -rf "$1" || { sleep 1; rm -rf "$1"; }`;

/** The folders that have been searched for workplaces whose janitor was killed too. */
const swept = new Set<string>();

/**
 * A temporary folder, with a janitor that cleans up if this process or thread ends first. No handler
 * runs on a fatal signal or in a terminated worker, but the janitor's input closes in every case.
 */
export class Workplace implements AsyncDisposable {
  readonly #janitor: ChildProcess;

  static async open(): Promise<Workplace> {
    const parent = resolve(tmpdir());
    if (!swept.has(parent)) await removeAbandoned(parent, new RegExp(`^${PREFIX}-`));
    swept.add(parent);
    const name = await temporaryName(PREFIX);
    return new Workplace(resolve(parent, name));
  }

  /** The janitor comes first and goes last, so that the folder is never without one. */
  private constructor(readonly folder: string) {
    checkDescriptors(SPAWN_DESCRIPTORS, "IREE's compiler cannot be started");
    this.#janitor = spawn('/bin/sh', ['-c', JANITOR, 'janitor', this.folder], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    // A system with no shell can still compile.
    this.#janitor.on('error', () => {}).stdin?.on('error', () => {});
    try {
      mkdirSync(this.folder, { mode: 0o700 });
    } catch (error) {
      this.#dismiss();
      throw error;
    }
  }

  /** Names the process group that works here. Its number may be reused once it has ended. */
  watch(group: number | undefined): void {
    this.#janitor.stdin?.write(`${group ?? ''}\n`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
    } finally {
      this.#dismiss();
    }
  }

  #dismiss(): void {
    if (this.#janitor.pid !== undefined) this.#janitor.kill('SIGKILL');
  }
}
