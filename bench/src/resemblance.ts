import { BenchError } from './errors.js';
import type { Output, Outputs } from './sides/session.js';

/** Sums in another order move a deep model's outputs by less than this share of their size. */
const ROUNDING = 1e-3;
/** Two roundings of one model lie about 1.4 times as far from each other as from the model. */
const OF_QUANTIZING = 1.5;
const OF_LENGTH = 0.05;
const OF_LOUDNESS = 0.15;

/**
 * The distance between two sides' outputs, over the size of the peer's. It throws if that is more
 * than rounding explains or, given `unquantized`, more than quantizing does.
 */
export function checkDistance(
  subject: string,
  ours: Outputs,
  peer: Outputs,
  unquantized?: Outputs,
): number {
  return largestOf(ours, peer, (name, actual, expected) => {
    const original = unquantized?.[name];
    const most = Math.max(ROUNDING, original ? OF_QUANTIZING * distance(expected, original) : 0);
    return within(`${subject}: the distance of ${name}`, distance(actual, expected), most);
  });
}

/** Like `checkDistance` for speech, whose samples do not line up. It compares length and loudness. */
export function checkSound(
  subject: string,
  ours: Outputs,
  peer: Outputs,
  unquantized?: Outputs,
): number {
  return largestOf(ours, peer, (name, actual, expected) => {
    const original = unquantized?.[name];
    const compare = (what: string, of: (output: Output) => number, usual: number): number => {
      const change = (output: Output): number => Math.abs(of(output) / of(expected) - 1);
      const most = Math.max(usual, original ? OF_QUANTIZING * change(original) : 0);
      return within(`${subject}: the change in the ${what} of ${name}`, change(actual), most);
    };
    compare('length', ({ data }) => data.length, OF_LENGTH);
    return compare('loudness', rms, OF_LOUDNESS);
  });
}

function largestOf(
  ours: Outputs,
  peer: Outputs,
  measure: (name: string, actual: Output, expected: Output) => number,
): number {
  const figures = Object.entries(peer).map(([name, expected]) =>
    measure(name, ours[name] ?? { shape: [], data: [] }, expected),
  );
  return Math.max(0, ...figures);
}

function within(subject: string, figure: number, most: number): number {
  if (figure <= most) return figure;
  throw new BenchError(`${subject} from the peer's is ${figure}. It must be at most ${most}.`);
}

function distance(actual: Output, expected: Output): number {
  if (actual.shape.join() !== expected.shape.join()) return Infinity;
  const data = Float64Array.from(actual.data, (x, at) => Number(x) - Number(expected.data[at]));
  const error = rms({ ...actual, data });
  return error === 0 ? 0 : error / rms(expected);
}

function rms({ data }: Output): number {
  let sum = 0;
  for (let at = 0; at < data.length; at++) sum += Number(data[at]) ** 2;
  return Math.sqrt(sum / Math.max(1, data.length));
}
