import cliProgress from 'cli-progress';

/** Where progress is shown. */
export type ProgressStream = NodeJS.WritableStream & { readonly isTTY?: boolean };

/** One download's display. */
export interface Progress {
  update(receivedBytes: number): void;
  stop(): void;
}

/** Draws a bar on a terminal. Anywhere else, such as a log, it writes one line. */
export function showProgress(name: string, totalBytes: number, stream: ProgressStream): Progress {
  const size = (bytes: number): string =>
    totalBytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
  stream.write(`Downloading ${name} (${size(totalBytes)})\n`);
  const bar = new cliProgress.SingleBar(
    {
      stream,
      format: '{bar} {percentage}% {received}',
      clearOnComplete: true,
      // Otherwise the bar turns the terminal's wrapping off, and Ctrl-C leaves it so.
      linewrap: true,
    },
    cliProgress.Presets.shades_classic,
  );
  bar.start(totalBytes, 0, { received: size(0) });
  return {
    update: (bytes) => bar.update(bytes, { received: size(bytes) }),
    stop: () => bar.stop(),
  };
}
