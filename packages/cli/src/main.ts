// The process: what it prints, and each way that it ends.

import { constants } from 'node:os';
import { fileError, replacementsDone } from '@tensorport/core/backend';
import { CommanderError } from 'commander';
import type { Report } from './command.js';
import { exitCodeOf, type Failure, failureOf, formatFailure } from './failure.js';
import { createProgram } from './program.js';
import { Progress } from './terminal/progress.js';
import { standardOutput } from './terminal/standard-output.js';
import { printable } from './terminal/text.js';

const ending = new AbortController();
const output = standardOutput();
const progress = new Progress(process.stderr);
const program = createProgram(async (work) => {
  const report = await work({ signal: ending.signal, progress, stream, toldToEnd });
  if (report) print(report);
}, output);
let endGently: (() => void) | undefined;

function toldToEnd(): Promise<void> {
  return new Promise((resolve) => {
    endGently = resolve;
  });
}

/** Commander may fail before it comes to the option. */
function wantsJson(): boolean {
  return program.opts().json ?? process.argv.includes('--json');
}

function stream(text: string): void {
  output.write(text.replace(/[^\n\t]+/g, printable));
}

function print({ json, lines, failure }: Report): void {
  progress.clear();
  const shown = wantsJson()
    ? [typeof json === 'string' ? json : JSON.stringify(json, spellOut)]
    : lines;
  output.write(shown.map((line) => `${printable(line)}\n`).join(''));
  if (failure) fail(failure);
}

/** GGUF's metadata has numbers that JSON lacks. */
function spellOut(_: string, value: unknown): unknown {
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

function fail(failure: Failure): void {
  if (ending.signal.aborted) return;
  progress.clear();
  const message = wantsJson()
    ? JSON.stringify({ failure })
    : `tensorport: ${formatFailure(failure)}`;
  process.stderr.write(`${printable(message)}\n`);
  process.exitCode = exitCodeOf(failure);
}

function handle(error: unknown): void {
  if (!(error instanceof CommanderError)) {
    fail(failureOf(error));
  } else if (error.code === 'commander.help' && error.exitCode !== 0) {
    // With no command, the help is the message.
    process.exitCode = exitCodeOf({ code: 'INVALID_ARGUMENT', reason: error.message });
  } else if (error.exitCode !== 0) {
    const reason = error.message.replace(/^error: /, '').replace(/[^.)]$/, '$&.');
    fail({ code: 'INVALID_ARGUMENT', reason, fix: 'See --help.' });
  }
}

/** Stops the work, and waits for no compile: only for files that are being written to be removed. */
function stop(): Promise<void> {
  ending.abort();
  progress.clear();
  return replacementsDone();
}

async function onSignal(signal: NodeJS.Signals): Promise<void> {
  if (endGently && signal !== 'SIGHUP') {
    endGently();
    endGently = undefined;
    return;
  }
  process.off(signal, onSignal);
  await stop();
  const message = wantsJson() ? JSON.stringify({ signal }) : `tensorport: stopped by ${signal}.`;
  // A shell ends its own loop only if the signal itself ends the command.
  process.stderr.write(`${message}\n`, () => process.kill(process.pid, signal));
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, onSignal);

output.on('error', (error: NodeJS.ErrnoException) => {
  // As with `| head`: the reader has all that it wants.
  if (error.code === 'EPIPE') process.exitCode = 128 + constants.signals.SIGPIPE;
  else handle(fileError('standard output cannot be written', error));
});
// Nobody is left to tell.
process.stderr.on('error', () => {
  process.exitCode ||= 1;
});
process.on('uncaughtException', async (error) => {
  handle(error);
  await stop();
  process.exit();
});

program.parseAsync().catch(handle);
