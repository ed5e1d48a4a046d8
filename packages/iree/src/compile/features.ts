/** Node's name for each architecture that LLVM names differently. */
const ARCHITECTURES: Readonly<Record<string, string>> = { x86_64: 'x64', aarch64: 'arm64' };

const SAME_IN_LINUX = `
  adx avx avx2 avx512bw avx512cd avx512dq avx512f avx512ifma avx512vbmi avx512vl bmi2 f16c fma fma4
  gfni movbe popcnt sse sse2 sse4a ssse3 tbm xop bf16 i8mm sme sme2 sve sve2`;

/**
 * Linux's name for each of LLVM's features that generated code can use. The rest, such as those for
 * cryptography and for the kernel, are never emitted, and hypervisors hide many of them.
 */
const LINUX_NAMES = new Map<string, string>([
  ...(SAME_IN_LINUX.match(/\S+/g) ?? []).map((name) => [name, name] as const),
  ...Object.entries({
    sse3: 'pni',
    'sse4.1': 'sse4_1',
    'sse4.2': 'sse4_2',
    bmi: 'bmi1',
    lzcnt: 'abm',
    avxvnni: 'avx_vnni',
    avx512bf16: 'avx512_bf16',
    avx512bitalg: 'avx512_bitalg',
    avx512fp16: 'avx512_fp16',
    avx512vbmi2: 'avx512_vbmi2',
    avx512vnni: 'avx512_vnni',
    avx512vpopcntdq: 'avx512_vpopcntdq',
    'amx-bf16': 'amx_bf16',
    'amx-int8': 'amx_int8',
    'amx-tile': 'amx_tile',
    neon: 'asimd',
    dotprod: 'asimddp',
    fullfp16: 'asimdhp',
    fp16fml: 'asimdfhm',
    rdm: 'asimdrdm',
    lse: 'atomics',
  }),
]);

/**
 * What code needs of a CPU, as `cpuFeatures` spells it, from a module that has been assigned its
 * target. Code for a GPU needs nothing.
 */
export function featuresOf(assigned: string): string[] {
  const architecture = /\btarget_triple = "([^-"]+)/.exec(assigned)?.[1];
  if (architecture === undefined) return [];
  const enabled = new Set<string>();
  for (const entry of /\bcpu_features = "([^"]*)"/.exec(assigned)?.[1]?.split(',') ?? []) {
    const name = LINUX_NAMES.get(entry.slice(1));
    // A later entry overrides an earlier one.
    if (name) enabled[entry.startsWith('+') ? 'add' : 'delete'](name);
  }
  return [`linux-${ARCHITECTURES[architecture] ?? architecture}`, ...[...enabled].sort()];
}

/** The bytes by which a loader finds a module's features without parsing it. */
export function featureMarker(features: readonly string[]): string {
  return `tensorport.features=${features.join()};`;
}
