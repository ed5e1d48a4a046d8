import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { settle } from './rounds.js';

const MOST_PASSES = 8;

/** Collects what a channel publishes, until it is disposed. */
export function listen<Message>(channel: string): { readonly messages: Message[] } & Disposable {
  const messages: Message[] = [];
  const keep = (message: unknown): void => void messages.push(message as Message);
  subscribe(channel, keep);
  return { messages, [Symbol.dispose]: () => void unsubscribe(channel, keep) };
}

/** Repeats `pass` until it leads to no more variants, which a model compiles in the background. */
export async function warmUp(pass: () => Promise<unknown>): Promise<void> {
  for (let count = 0; count < MOST_PASSES; count++) {
    using variants = listen('tensorport:variant');
    await pass();
    await settle();
    if (variants.messages.length === 0) return;
  }
  console.error('warning: the model is still compiling variants, which may skew the figures.');
}
