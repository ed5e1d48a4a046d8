import type { FinishReason, GenerateOptions, ReplyResult, ToolCall } from '../api.js';
import type { Form } from '../form/form.js';
import { PieceDecoder } from '../text/pieces.js';
import type { Vocabulary } from '../text/tokenizer.js';
import type { Outlet } from './piece-stream.js';
import { Sampler } from './sampler.js';
import type { Task } from './scheduler.js';
import type { Shortlist } from './shortlist.js';
import { StopStrings } from './stop-strings.js';

/** All that one reply is written from. */
export interface Brief {
  readonly prompt: readonly number[];
  readonly isChat: boolean;
  /** The most tokens of the prompt and the reply. */
  readonly longest: number;
  readonly options: GenerateOptions;
  readonly form: Form | undefined;
  readonly vocabulary: Vocabulary;
  readonly shortlist: Shortlist;
  readonly outlet: Outlet;
}

/** Turns logits into the pieces of one reply, until it ends. */
export class Writing implements Task {
  readonly tokens: number[];
  readonly #brief: Brief;
  readonly #sampler: Sampler;
  readonly #decoder: PieceDecoder;
  readonly #stops: StopStrings;
  /** It is worked out while the model steps. */
  #allowed: Promise<Uint32Array | undefined> | undefined;
  #text = '';
  #toolCalls: readonly ToolCall[] = [];
  #reason: FinishReason | undefined;
  #cachedTokens = 0;

  constructor(brief: Brief) {
    const { prompt, options, shortlist, vocabulary, isChat } = brief;
    this.tokens = [...prompt];
    this.#brief = brief;
    this.#sampler = new Sampler(options, prompt, shortlist);
    this.#decoder = new PieceDecoder(vocabulary, { startsText: isChat });
    this.#stops = new StopStrings(
      options.jsonSchema === undefined ? [options.stop ?? []].flat() : [],
    );
  }

  get wanted(): number {
    const { outlet, options, longest } = this.#brief;
    const isOver = this.#reason || outlet.isLeft || options.signal?.aborted;
    return isOver || this.tokens.length >= longest ? 0 : 1;
  }

  get result(): ReplyResult {
    const promptTokens = this.#brief.prompt.length;
    const tokens = this.tokens.slice(promptTokens);
    return {
      text: this.#text,
      tokens,
      toolCalls: this.#toolCalls,
      finishReason: this.#reason ?? 'length',
      usage: { promptTokens, cachedTokens: this.#cachedTokens, completionTokens: tokens.length },
    };
  }

  start(cachedTokens: number): void {
    this.#cachedTokens = cachedTokens;
    this.#askForm();
  }

  async take(logits: Float32Array): Promise<void> {
    const { vocabulary, form, longest, outlet } = this.#brief;
    const choice = this.#sampler.next(logits, this.#allowed && (await this.#allowed));
    const { token } = choice;
    const endsTurn = vocabulary.endTokens.includes(token);
    const isLast = this.tokens.push(token) === longest || endsTurn;
    const decoded =
      (endsTurn ? '' : this.#decoder.next(token)) + (isLast ? this.#decoder.end() : '');
    const shown = form ? form.accept(token, decoded) : decoded;
    let text = this.#stops.next(shown);
    // A stop string in the text of a call that was cut is not why the reply ended.
    const isWhole = endsTurn || this.#stops.hasStopped;
    if (isLast || isWhole) text += this.#stops.next(this.#finishForm(), true);
    if (isWhole) this.#reason = this.#toolCalls.length > 0 ? 'tool-calls' : 'stop';
    if (this.wanted > 0) this.#askForm();
    this.#text += text;
    outlet.push({ ...choice, text });
  }

  #askForm(): void {
    this.#allowed = this.#brief.form?.allowed();
    // A reply that ends first never awaits it.
    this.#allowed?.catch(() => {});
  }

  #finishForm(): string {
    const { text = '', toolCalls = [] } = this.#brief.form?.finish() ?? {};
    this.#toolCalls = toolCalls;
    return text;
  }
}
