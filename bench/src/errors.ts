/** The figures would mean nothing, as when the two sides compute different results. */
export class BenchError extends Error {
  override readonly name = 'BenchError';
}
