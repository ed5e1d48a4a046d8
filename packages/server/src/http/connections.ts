import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

/** At a shutdown an idle connection stays so long, since a request may be on its way. */
const LINGER_MS = 250;

/** A request, until its response is sent or its client has gone. */
export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Aborts when the client hangs up. All requests of a connection share it. */
  readonly signal: AbortSignal;
  /** Each is called once, at the end. */
  readonly endings: (() => void)[];
}

interface Connection {
  readonly gone: AbortController;
  readonly exchanges: Set<Exchange>;
}

/** Watches sockets, since a pipelined request that waits for its turn gets no event when its client goes. */
export class Connections {
  readonly #open = new Map<Socket, Connection>();
  readonly #timeoutMs: number;
  #isClosing = false;

  constructor(server: Server, timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
    server.on('connection', (socket) => this.#watch(socket));
    server.setTimeout(timeoutMs, (socket) => {
      const isWaitingForModel = this.#isBusy(socket) && socket.writableLength === 0;
      if (!isWaitingForModel) socket.destroy();
    });
    // `close` calls this, and Node's own cuts off a response that is complete but not yet sent.
    server.closeIdleConnections = () => this.#close();
  }

  begin(request: IncomingMessage, response: ServerResponse): Exchange {
    const connection = this.#open.get(request.socket);
    const signal = connection?.gone.signal ?? AbortSignal.abort();
    const exchange = { request, response, signal, endings: [] };
    connection?.exchanges.add(exchange);
    response.on('finish', () => connection && this.#end(connection, exchange));
    return exchange;
  }

  #watch(socket: Socket): void {
    const connection: Connection = { gone: new AbortController(), exchanges: new Set() };
    this.#open.set(socket, connection);
    socket.once('close', () => {
      this.#open.delete(socket);
      if (connection.exchanges.size > 0) connection.gone.abort();
      for (const exchange of connection.exchanges) this.#end(connection, exchange);
    });
  }

  #end({ exchanges }: Connection, exchange: Exchange): void {
    if (!exchanges.delete(exchange)) return;
    for (const ending of exchange.endings) ending();
    if (this.#isClosing) this.#closeIfIdle(exchange.request.socket);
  }

  #isBusy(socket: Socket): boolean {
    return Boolean(this.#open.get(socket)?.exchanges.size);
  }

  #close(): void {
    this.#isClosing = true;
    for (const [socket, { exchanges }] of this.#open) {
      const last = [...exchanges].at(-1)?.response;
      if (last && !last.headersSent) last.setHeader('connection', 'close');
      this.#closeIfIdle(socket);
    }
    // Node no longer times requests once it has stopped listening.
    setTimeout(() => this.#dropUnfinishedUploads(), this.#timeoutMs + LINGER_MS).unref();
  }

  #closeIfIdle(socket: Socket): void {
    setTimeout(() => this.#isBusy(socket) || socket.destroy(), LINGER_MS).unref();
  }

  #dropUnfinishedUploads(): void {
    for (const [socket, { exchanges }] of this.#open) {
      const [first] = exchanges;
      if (first?.request.complete === false) socket.destroy();
    }
  }
}
