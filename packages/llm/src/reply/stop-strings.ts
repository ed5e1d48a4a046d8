/** Passes text on until a stop string, and holds back what may be the start of one. */
export class StopStrings {
  readonly #stops: readonly string[];
  #held = '';
  #hasStopped = false;

  constructor(stops: readonly string[]) {
    this.#stops = stops;
  }

  get hasStopped(): boolean {
    return this.#hasStopped;
  }

  /** Gives what is sure to come before any stop string. With `isLast`, it holds nothing back. */
  next(piece: string, isLast = false): string {
    if (this.#hasStopped) return '';
    const text = this.#held + piece;
    const found = this.#stops.map((stop) => text.indexOf(stop)).filter((at) => at >= 0);
    this.#hasStopped = found.length > 0;
    if (this.#hasStopped) return text.slice(0, Math.min(...found));
    let end = isLast ? text.length : 0;
    while (end < text.length && !this.#mayStart(text.slice(end))) end++;
    this.#held = text.slice(end);
    return text.slice(0, end);
  }

  #mayStart(rest: string): boolean {
    return this.#stops.some((stop) => stop.startsWith(rest));
  }
}
