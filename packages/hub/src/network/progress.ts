import type { SingleBar } from 'cli-progress';
import type { ProgressStream } from '../api.js';
import { isOn } from '../environment.js';

/** One download's display. */
export interface Progress extends Disposable {
  update(receivedBytes: number): void;
}

interface Download {
  readonly name: string;
  readonly total: number | undefined;
  received: number;
}

/** A terminal has one bar, which shows the largest of the downloads that run. */
interface Display {
  readonly bar: SingleBar;
  readonly downloads: Set<Download>;
}

const displays = new WeakMap<ProgressStream, Display>();

/** Draws a bar on a terminal, and writes nothing anywhere else. */
export async function showProgress(
  name: string,
  total: number | undefined,
  stream: ProgressStream = process.stderr,
): Promise<Progress> {
  if (!stream.isTTY || isOn('HF_HUB_DISABLE_PROGRESS_BARS')) {
    return { update() {}, [Symbol.dispose]() {} };
  }
  const bar = await barOn(stream);
  const display = displays.get(stream) ?? { bar, downloads: new Set() };
  const download = { name, total, received: 0 };
  displays.set(stream, display);
  display.downloads.add(download);
  draw(display);
  return {
    update(bytes) {
      download.received = bytes;
      draw(display);
    },
    [Symbol.dispose]() {
      display.downloads.delete(download);
      draw(display);
    },
  };
}

async function barOn(stream: ProgressStream): Promise<SingleBar> {
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const options = {
    stream,
    format: '{bar} {percentage}% {received} {name}',
    barsize: 20,
    clearOnComplete: true,
    // Otherwise the bar turns the terminal's wrapping off, and Ctrl-C leaves it so.
    linewrap: true,
  };
  return new SingleBar(options, Presets.shades_classic);
}

function draw({ bar, downloads }: Display): void {
  const [largest] = [...downloads].sort((a, b) => (b.total ?? 0) - (a.total ?? 0));
  if (!largest) {
    bar.stop();
    return;
  }
  const { name, received, total = Number.POSITIVE_INFINITY } = largest;
  const payload = { name, received: formatSize(received) };
  if (!bar.isActive) bar.start(total, received, payload);
  bar.setTotal(total);
  bar.update(received, payload);
}

function formatSize(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
