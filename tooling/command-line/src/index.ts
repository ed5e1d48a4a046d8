import { TensorportError } from '@tensorport/core';
import { HubError } from '@tensorport/hub';
import { type Command, InvalidArgumentError } from 'commander';

/** Something that the user gave or has to install cannot be used. The message says what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

type ErrorClass = abstract new (...args: never[]) => Error;

/**
 * Runs `command` on the process's arguments. An error that explains itself, as those of `ownErrors`
 * do, prints no stack.
 */
export async function runCommand(command: Command, ...ownErrors: ErrorClass[]): Promise<void> {
  try {
    await command.parseAsync();
  } catch (error) {
    const explained = [InputError, HubError, TensorportError, ...ownErrors];
    if (!(error instanceof Error && explained.some((kind) => error instanceof kind))) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}

/** Parses an option that counts something. */
export function parseCount(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}
