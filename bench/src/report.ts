import { availableParallelism, cpus } from 'node:os';
import { createClient } from '@tensorport/core';
import Table from 'cli-table3';
import { env } from 'onnxruntime-node';
import type { Settings } from './case.js';
import { measurePeak } from './peak.js';
import type { Result } from './statistics.js';

/** Results, with what they were measured on. `--json` prints this. */
export interface Report {
  readonly cpu: string;
  readonly cores: number;
  readonly node: string;
  /** The backend that models ran on, where a row names no other. */
  readonly backend: string;
  readonly peer: string;
  readonly rounds: number;
  /** The CPU's float32 operations in a second. It is measured only if a result counts its own. */
  readonly peak?: number;
  readonly results: readonly Result[];
}

/** Adds this machine's description to some results. */
export async function createReport(
  { rounds, backend }: Settings,
  results: readonly Result[],
): Promise<Report> {
  await using client = await createClient(backend);
  return {
    cpu: cpus()[0]?.model.trim() ?? 'Unknown CPU',
    cores: availableParallelism(),
    node: process.versions.node,
    backend: client.backend,
    peer: `onnxruntime-node ${env.versions.node}`,
    rounds,
    peak: results.some(({ operations }) => operations) ? await measurePeak() : undefined,
    results,
  };
}

/** A report as a table for people. */
export function formatReport(report: Report): string {
  const { cpu, cores, node, backend, peer, rounds, peak, results } = report;
  const table = new Table({
    head: ['Measurement', 'Ours', 'Peer', 'Ratio (range)', 'Goal', 'Met', 'Differ by', 'Of peak'],
    colAligns: ['left', 'right', 'right', 'right', 'right', 'left', 'right', 'right'],
    style: { head: [], border: [], compact: true },
  });
  table.push(...results.map((result) => [...formatRow(result), formatShare(result, peak)]));
  return [
    `${cpu}, ${cores} cores, Node ${node}. Models run on ${backend} and the peer is ${peer}, unless a row names another.`,
    table.toString(),
    `Rounds: ${rounds}. Each figure is their median, or their worst where marked *. Lower is better.`,
    ...(peak ? [`The CPU's measured peak is ${Math.round(peak / 1e9)} GFLOP/s in float32.`] : []),
    ...results.flatMap(formatNotes),
  ].join('\n');
}

function formatRow(result: Result): string[] {
  const { name, summary, unit, ours, peer, peerName, met, difference } = result;
  const label = peerName ? `${name}, against ${peerName}` : name;
  return [
    summary === 'worst' ? `${label} *` : label,
    formatFigure(ours, unit),
    peer === undefined ? '' : formatFigure(peer, unit),
    formatRatio(result),
    formatGoal(result),
    met === undefined ? '' : met ? 'yes' : 'NO',
    difference === undefined ? '' : difference.toExponential(0),
  ];
}

function formatShare({ operations, ours }: Result, peak: number | undefined): string {
  return operations && peak ? `${Math.round((100 * operations) / (ours / 1000) / peak)}%` : '';
}

function formatNotes({ name, products, leastCosine, note }: Result): string[] {
  const notes = [
    products && `${products.onKernels} of ${products.all} products ran on our kernels`,
    leastCosine && `each row's cosine to the peer's is above ${leastCosine}`,
    note,
  ].filter(Boolean);
  return notes.length > 0 ? [`${name}: ${notes.join('; ')}.`] : [];
}

function formatFigure(value: number, unit: Result['unit']): string {
  return unit === 'count'
    ? String(Number(value.toFixed(2)))
    : `${Number(value.toPrecision(3))} ${unit}`;
}

function formatRatio({ ratio, ratioRange = [NaN, NaN] }: Result): string {
  if (ratio === undefined) return '';
  return `${ratio.toFixed(2)} (${ratioRange.map((end) => end.toFixed(2)).join('–')})`;
}

function formatGoal({ goal, unit }: Result): string {
  if (!goal) return '';
  const limit = goal.of === 'ratio' ? `${goal.atMost} ×` : formatFigure(goal.atMost, unit);
  return goal.orMore ? `≤ ${limit} or + ${formatFigure(goal.orMore, unit)}` : `≤ ${limit}`;
}
