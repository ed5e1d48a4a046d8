/** A binary heap of places in a word. The lowest rank comes first, and of equal ranks the leftmost. */
export class PairQueue {
  readonly #ranks: Float32Array;
  readonly #places: Int32Array;
  size = 0;

  constructor(capacity: number) {
    this.#ranks = new Float32Array(capacity);
    this.#places = new Int32Array(capacity);
  }

  get firstRank(): number {
    return this.#ranks[0] as number;
  }

  push(rank: number, place: number): void {
    let at = this.size++;
    while (at > 0 && !this.#isBefore((at - 1) >> 1, rank, place)) {
      this.#move((at - 1) >> 1, at);
      at = (at - 1) >> 1;
    }
    this.#ranks[at] = rank;
    this.#places[at] = place;
  }

  /** Removes the first, and gives its place. */
  pop(): number {
    const [ranks, places] = [this.#ranks, this.#places];
    const first = places[0] as number;
    const last = --this.size;
    let at = 0;
    for (let child = 1; child < last; child = 2 * at + 1) {
      if (this.#isBefore(child + 1, ranks[child] as number, places[child] as number)) child++;
      if (!this.#isBefore(child, ranks[last] as number, places[last] as number)) break;
      this.#move(child, at);
      at = child;
    }
    this.#move(last, at);
    return first;
  }

  #isBefore(at: number, rank: number, place: number): boolean {
    const own = this.#ranks[at] as number;
    return own < rank || (own === rank && (this.#places[at] as number) < place);
  }

  #move(from: number, to: number): void {
    this.#ranks[to] = this.#ranks[from] as number;
    this.#places[to] = this.#places[from] as number;
  }
}
