import { BenchError } from './errors.js';
import type { ZooModel } from './models/zoo.js';
import type { Output, Outputs } from './sides/session.js';

/** Sums in another order move a deep model's outputs by less than this share of their size. */
const ROUNDING = 1e-3;
/** Two roundings of one model lie about 1.4 times as far from each other as from the model. */
const OF_QUANTIZING = 1.5;
const OF_LENGTH = 0.05;
const OF_LOUDNESS = 0.15;

interface Sides {
  readonly actual: Output;
  readonly expected: Output;
  /** The peer's, from the model before it was quantized. */
  readonly original: Output | undefined;
}

/**
 * The distance between two sides' outputs, over the size of the peer's. For speech, whose samples do not
 * line up, it is the change in loudness, and lengths are compared too. It throws if a figure is more than
 * rounding explains or, given `unquantized`, more than quantizing does.
 */
export function checkResemblance(
  { name: model, speaks }: Pick<ZooModel, 'name' | 'speaks'>,
  ours: Outputs,
  peer: Outputs,
  unquantized?: Outputs,
): number {
  const figures = Object.entries(peer).map(([name, expected]) => {
    const actual = ours[name] ?? { shape: [], data: [] };
    const sides = { actual, expected, original: unquantized?.[name] };
    const about = (what: string): string => `${model}: the ${what} of ${name}`;
    if (!speaks) return checkDistance(about('distance'), sides);
    checkChange(about('change in the length'), sides, ({ data }) => data.length, OF_LENGTH);
    return checkChange(about('change in the loudness'), sides, rms, OF_LOUDNESS);
  });
  return Math.max(0, ...figures);
}

function checkDistance(subject: string, { actual, expected, original }: Sides): number {
  const ofQuantizing = original && distance(expected, original);
  return within(subject, distance(actual, expected), ROUNDING, ofQuantizing);
}

function checkChange(
  subject: string,
  { actual, expected, original }: Sides,
  of: (output: Output) => number,
  usual: number,
): number {
  const change = (output: Output): number => Math.abs(of(output) / of(expected) - 1);
  return within(subject, change(actual), usual, original && change(original));
}

function within(subject: string, figure: number, usual: number, ofQuantizing = 0): number {
  const most = Math.max(usual, OF_QUANTIZING * ofQuantizing);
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
