import { type HostTensor, hostTensor } from '@tensorport/core';

/** A tensor that stays where the network made it, until it is read. */
interface Output {
  readonly shape: readonly number[];
  /** The elements from `offset` on. */
  read(options: { readonly offset: number }): Promise<ArrayLike<number | bigint>>;
}

type Feeds = Readonly<Record<string, Output | HostTensor>>;
type Outputs = Readonly<Record<string, Output>> & Disposable;

/** What decoding needs of a model. A `Model` of @tensorport/onnx is one. */
export interface Network {
  run(feeds: Feeds, options: { readonly outputs: readonly string[] }): Promise<Outputs>;
}

/** The fields of config.json and generation_config.json that decoding follows. */
export interface Config {
  readonly d_model: number;
  readonly decoder_layers: number;
  readonly decoder_attention_heads: number;
  readonly max_length: number;
  readonly decoder_start_token_id: number;
  readonly eos_token_id: number;
  readonly forced_decoder_ids: readonly (readonly [position: number, token: number])[];
  readonly suppress_tokens: readonly number[];
  readonly begin_suppress_tokens: readonly number[];
}

/** Whisper's two halves, and how to decode with them. */
export interface Whisper {
  readonly encoder: Network;
  readonly decoder: Network;
  readonly config: Config;
}

/** The tokens that are spoken in one window, each the likeliest after those before it. */
export async function decode(whisper: Whisper, features: HostTensor): Promise<number[]> {
  const { encoder, decoder, config } = whisper;
  const prompt = [config.decoder_start_token_id, ...config.forced_decoder_ids.map(([, id]) => id)];
  const [ofSound, ofText] = [cacheNames(config, 'encoder'), cacheNames(config, 'decoder')];

  // Naming the outputs spares the attention maps, which the model also offers.
  using heard = await encoder.run({ input_features: features }, { outputs: ['last_hidden_state'] });
  const step = (ids: number[], past: Feeds, isFirst: boolean): Promise<Outputs> =>
    decoder.run(
      {
        input_ids: hostTensor('int64', [1, ids.length], ids),
        encoder_hidden_states: heard.last_hidden_state as Output,
        use_cache_branch: hostTensor('bool', [1], [Number(!isFirst)]),
        ...past,
      },
      { outputs: ['logits', ...ofText, ...(isFirst ? ofSound : [])] },
    );

  // The first step's keys and values of the sound serve every later step.
  const nothing = emptyCache(config);
  using first = await step(
    prompt,
    asPast([...ofSound, ...ofText], () => nothing),
    true,
  );
  let latest = first;
  const tokens: number[] = [];
  try {
    for (;;) {
      const token = await likeliest(latest.logits as Output, config, tokens.length === 0);
      if (token === config.eos_token_id) return tokens;
      tokens.push(token);
      if (prompt.length + tokens.length >= config.max_length) return tokens;

      // Outputs go back in as they are, so the cache never leaves the device.
      const past = {
        ...asPast(ofSound, (name) => first[name] as Output),
        ...asPast(ofText, (name) => latest[name] as Output),
      };
      const next = await step([token], past, false);
      if (latest !== first) latest[Symbol.dispose]();
      latest = next;
    }
  } finally {
    if (latest !== first) latest[Symbol.dispose]();
  }
}

/** The outputs that hold each layer's keys and values, for attending to one half's states. */
function cacheNames(config: Config, half: 'encoder' | 'decoder'): string[] {
  return Array.from({ length: config.decoder_layers }, (_, layer) => [
    `present.${layer}.${half}.key`,
    `present.${layer}.${half}.value`,
  ]).flat();
}

function asPast(names: readonly string[], tensorOf: (name: string) => Output | HostTensor): Feeds {
  return Object.fromEntries(
    names.map((name) => [name.replace('present', 'past_key_values'), tensorOf(name)]),
  );
}

function emptyCache({ d_model: width, decoder_attention_heads: heads }: Config): HostTensor {
  return hostTensor('float32', [1, heads, 0, width / heads], []);
}

async function likeliest(logits: Output, config: Config, isFirst: boolean): Promise<number> {
  // There is a row for each token that was fed, and the last one scores the next.
  const [, rows = 0, width = 0] = logits.shape;
  const scores = (await logits.read({ offset: (rows - 1) * width })) as Float32Array;
  for (const token of config.suppress_tokens) scores[token] = -Infinity;
  if (isFirst) for (const token of config.begin_suppress_tokens) scores[token] = -Infinity;
  return scores.indexOf(scores.reduce((a, b) => Math.max(a, b)));
}
