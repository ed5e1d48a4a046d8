import { BenchError } from './errors.js';
import type { Output, Outputs } from './sides/session.js';

const TOLERANCE = 1e-4;

/** The largest difference between two sides' outputs. Throws if it is over `tolerance`, or NaN. */
export function checkAgreement(
  subject: string,
  ours: Outputs,
  peer: Outputs,
  tolerance = TOLERANCE,
): number {
  const [ourTypes, peerTypes] = [ours, peer].map(describe);
  if (ourTypes !== peerTypes) {
    throw new BenchError(`${subject}: our outputs are ${ourTypes}, the peer's ${peerTypes}.`);
  }
  const differences = Object.entries(ours).map(([name, output]) =>
    largestDifference(`${subject}: ${name}`, output.data, peer[name]?.data ?? [], tolerance),
  );
  return Math.max(0, ...differences);
}

/** The same, but it throws if the two sides' rows along the last axis have a cosine of `least` or less. */
export function checkCosine(subject: string, ours: Outputs, peer: Outputs, least: number): number {
  const difference = checkAgreement(subject, ours, peer, Infinity);
  for (const [name, { shape, data }] of Object.entries(ours)) {
    const width = shape.at(-1) ?? 1;
    for (let row = 0; row * width < data.length; row++) {
      const actual = cosine(data, peer[name]?.data ?? [], row * width, width);
      if (actual > least) continue;
      throw new BenchError(
        `${subject}: row ${row} of ${name} has a cosine of ${actual} to the peer's. It must be above ${least}.`,
      );
    }
  }
  return difference;
}

function cosine(ours: Output['data'], peer: Output['data'], start: number, width: number): number {
  const dot = (a: Output['data'], b: Output['data']): number => {
    let sum = 0;
    for (let at = start; at < start + width; at++) sum += Number(a[at]) * Number(b[at]);
    return sum;
  };
  return dot(ours, peer) / Math.sqrt(dot(ours, ours) * dot(peer, peer));
}

function describe(outputs: Outputs): string {
  return Object.entries(outputs)
    .map(([name, { shape, data }]) => `${name} [${shape.join(', ')}] of ${data.length} values`)
    .sort()
    .join(' and ');
}

function largestDifference(
  subject: string,
  ours: Output['data'],
  peer: Output['data'],
  tolerance: number,
): number {
  let largest = 0;
  for (let index = 0; index < ours.length; index++) {
    const [a, b] = [ours[index], peer[index]];
    if (a === b) continue;
    const difference = typeof a === 'number' && typeof b === 'number' ? Math.abs(a - b) : Infinity;
    if (Number.isNaN(difference) || difference > tolerance) {
      throw new BenchError(
        `${subject}[${index}] is ${a} for us and ${b} for the peer. They must agree within ${tolerance}.`,
      );
    }
    largest = Math.max(largest, difference);
  }
  return largest;
}
