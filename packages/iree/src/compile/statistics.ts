/** Has the compiler write what the module allocates into its working directory. */
export const STATISTICS_FLAGS: readonly string[] = [
  '--iree-scheduling-dump-statistics-format=json',
  '--iree-scheduling-dump-statistics-file=statistics.json',
];

/**
 * Bytes that a run is sure to hold at once, its outputs among them, or 0 if the compiler has not told. It
 * gives only the sum over all submissions to the device, of which the largest has at least its share.
 */
export function runBytesIn(dumps: readonly string[]): number {
  const statistics = dumps.find((dump) => dump.startsWith('{')) ?? '';
  const figure = (name: string): number =>
    Number(new RegExp(`"${name}": (\\d+)`).exec(statistics)?.[1] ?? 0);
  return Math.floor(figure('transient-memory-size') / Math.max(figure('submission-count'), 1));
}
