import type { Piece, Reply, ReplyResult } from '../api.js';

/** What the writer of a reply sees of its reader. */
export interface Outlet {
  /** True once the reader has left its iteration. */
  readonly isLeft: boolean;
  push(piece: Piece): void;
}

/** A reply as its reader has it. Pieces wait here, so that a slow reader holds up no other reply. */
export function streamPieces(write: (outlet: Outlet) => Promise<ReplyResult>): Reply {
  const pieces: Piece[] = [];
  let wakers: (() => void)[] = [];
  let outcome: 'done' | 'failed' | undefined;
  const wake = (): void => {
    for (const waker of wakers) waker();
    wakers = [];
  };
  const end = (how: typeof outcome) => (): void => {
    outcome = how;
    wake();
  };
  const outlet = {
    isLeft: false,
    push(piece: Piece): void {
      pieces.push(piece);
      wake();
    },
  };
  const result = write(outlet);
  const ended = result.then(end('done'), end('failed'));

  async function* iterate(): AsyncGenerator<Piece> {
    for (let at = 0; outcome === undefined || (outcome === 'done' && at < pieces.length); ) {
      if (at < pieces.length) yield pieces[at++] as Piece;
      else await new Promise<void>((resolve) => wakers.push(resolve));
    }
    await result;
  }

  /** A generator's own `finally` would not run before its first piece, as when a stream is cancelled early. */
  function open(): AsyncIterableIterator<Piece> {
    const iterator = iterate();
    const leave = async (): Promise<void> => {
      outlet.isLeft = true;
      await ended;
    };
    return {
      next: () => iterator.next(),
      return: (value) => leave().then(() => iterator.return(value)),
      throw: (error) => leave().then(() => iterator.throw(error)),
      [Symbol.asyncIterator](): AsyncIterableIterator<Piece> {
        return this;
      },
    };
  }
  return { result, [Symbol.asyncIterator]: open };
}
