import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];

/** No label comes from a request: a route is its pattern, and a model is one that is served. */
export class Metrics {
  readonly registry = new Registry();

  readonly duration = new Histogram({
    name: 'tensorport_request_duration_seconds',
    help: "From a request's headers to the end of its response. Status 499 is a client that left.",
    labelNames: ['route', 'model', 'status'],
    buckets: SECONDS,
    registers: [this.registry],
  });

  readonly firstToken = new Histogram({
    name: 'tensorport_first_token_seconds',
    help: 'From the start of a reply to its first token.',
    labelNames: ['model'],
    buckets: SECONDS,
    registers: [this.registry],
  });

  readonly tokens = new Counter({
    name: 'tensorport_tokens_total',
    help: 'Tokens that were read (prompt) and written (completion).',
    labelNames: ['model', 'kind'],
    registers: [this.registry],
  });

  constructor(queues: ReadonlyMap<string, number>) {
    new Gauge({
      name: 'tensorport_queue_size',
      help: 'Accepted requests that are unfinished, where each reply of a request counts.',
      labelNames: ['model'],
      registers: [this.registry],
      collect(): void {
        for (const [model, size] of queues) this.set({ model }, size);
      },
    });
    new Gauge({
      name: 'process_resident_memory_bytes',
      help: 'Resident memory of the process.',
      registers: [this.registry],
      collect(): void {
        this.set(process.memoryUsage.rss());
      },
    });
  }
}
