// What each JavaScript thread of the process has counted. A worker inherits the table from a parent that
// has loaded core. Each thread writes only its own row.

import { existsSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const KEY = 'tensorport:memory:1';
const MAX_THREADS = 1024;
/** The owner of a row that is being cleared. */
const ENDING = -1;

/** The columns: bytes in use, jobs that will give some back, and jobs that wait for some. */
export const BYTES = 0;
export const WORKING = 1;
export const WAITING = 2;
const COLUMNS = 3;

type Column = typeof BYTES | typeof WORKING | typeof WAITING;

interface Table {
  /** The system's ID of the thread that has each row, or 0. After them, how many rows were ever taken. */
  readonly owners: Int32Array;
  readonly cells: Float64Array;
}

function createTable(): Table {
  return {
    owners: new Int32Array(new SharedArrayBuffer(4 * (MAX_THREADS + 1))),
    cells: new Float64Array(new SharedArrayBuffer(8 * MAX_THREADS * COLUMNS)),
  };
}

function threadId(): number | undefined {
  try {
    return Number(basename(readlinkSync('/proc/thread-self')));
  } catch {
    return undefined;
  }
}

/** Where a thread's end cannot be seen, or the table is full, it counts by itself. */
function takeRow(): Table & { start: number } {
  const table = (getEnvironmentData(KEY) as Table | undefined) ?? createTable();
  setEnvironmentData(KEY, table);
  const id = threadId();
  dropRowsOfEnded(table);
  for (let row = 0; id && row < MAX_THREADS; row++) {
    if (Atomics.compareExchange(table.owners, row, 0, id) !== 0) continue;
    while (Atomics.load(table.owners, MAX_THREADS) <= row)
      Atomics.add(table.owners, MAX_THREADS, 1);
    return { ...table, start: row * COLUMNS };
  }
  return { ...createTable(), start: 0 };
}

function dropRowsOfEnded({ owners, cells }: Table): void {
  for (let row = 0; row < Atomics.load(owners, MAX_THREADS); row++) {
    const id = Atomics.load(owners, row);
    if (id <= 0 || existsSync(`/proc/self/task/${id}`)) continue;
    if (Atomics.compareExchange(owners, row, id, ENDING) !== id) continue;
    cells.fill(0, row * COLUMNS, (row + 1) * COLUMNS);
    Atomics.store(owners, row, 0);
  }
}

const { owners, cells, start } = takeRow();

export function add(column: Column, change: number): void {
  cells[start + column] = own(column) + change;
}

export function own(column: Column): number {
  return cells[start + column] as number;
}

export function others(column: Column): number {
  let sum = 0;
  for (let at = 0; at < (owners[MAX_THREADS] as number) * COLUMNS; at += COLUMNS) {
    if (at !== start) sum += cells[at + column] as number;
  }
  return sum;
}

/** A worker that ends frees its memory, but runs no code that could say so. */
export function forgetEndedThreads(): void {
  dropRowsOfEnded({ owners, cells });
}
