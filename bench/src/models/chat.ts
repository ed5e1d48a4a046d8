import { convertToGguf, smolFolder, smolGguf } from '@tensorport/chat-kit';
import { cachedFolder, runPython } from '@tensorport/tooling';

export interface ChatModel {
  readonly name: string;
  /** False for seeded weights, whose likeliest token any rounding may change. */
  readonly isTrained: boolean;
  /** The path of its GGUF, which is made at first use. */
  file(): Promise<string>;
}

const TYPES = ['q4_0', 'q4_k_m', 'q8_0'];

export const CHAT_MODELS: readonly ChatModel[] = [
  ...(['135M', '360M'] as const).flatMap((size) =>
    TYPES.map((type) => ({
      name: `SmolLM2 ${size} ${type.toUpperCase()}`,
      isTrained: true,
      file: () => smolGguf(type, size),
    })),
  ),
  {
    name: 'Llama 1B Q4_K_M',
    isTrained: false,
    file: async () => convertToGguf(await largeLlama(), 'q4_k_m'),
  },
];

async function largeLlama(): Promise<string> {
  const source = await smolFolder();
  const script = new URL('../../python/large_llama.py', import.meta.url);
  return cachedFolder({
    name: 'large-llama',
    key: source,
    make: async (target) => void (await runPython('exporters', script, [source, target])),
  });
}
