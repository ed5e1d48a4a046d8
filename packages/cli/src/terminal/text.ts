/** What moves a terminal's cursor, starts a command of its own, or reorders the text around it. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
/** One long name does not push every other row of its table out of sight. */
const MAX_COLUMN_WIDTH = 60;

/** One line that is safe to print. The escapes are JSON's, so JSON keeps its meaning. */
export function printable(line: string): string {
  return line.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Indented lines, with the cells of each column one below another. */
export function table(rows: readonly (readonly (string | number)[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, { length }] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, Math.min(length, MAX_COLUMN_WIDTH));
    }
  }
  const pad = (cell: string, column: number): string => cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd());
}

/** A table under a title, after an empty line. Nothing, if there are no rows. */
export function section(title: string, rows: readonly (readonly (string | number)[])[]): string[] {
  return rows.length > 0 ? ['', title, ...table(rows)] : [];
}

/** Such as `1.5 MiB`. */
export function formatBytes(bytes: number): string {
  const units = ['KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), units.length);
  return power < 1 ? `${bytes} bytes` : `${(bytes / 1024 ** power).toFixed(1)} ${units[power - 1]}`;
}

/** A message that may have several lines, as one. */
export function oneLine(message: string): string {
  return message.trim().replace(/\s*\n\s*/g, ' ');
}
