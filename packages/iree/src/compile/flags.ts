import { invalidArgument } from '@tensorport/core/backend';
import type { CompileTarget, IreeDriver } from '../api.js';

const DRIVERS: readonly IreeDriver[] = ['local-task', 'local-sync', 'vulkan', 'cuda'];

const DATA_TILING = '--iree-opt-data-tiling';
const MODEST_FUSION = '--iree-dispatch-creation-enable-aggressive-fusion=false';

const COMMON = [
  '--iree-input-type=stablehlo',
  '--iree-input-demote-f64-to-f32=false',
  '--iree-opt-level=O2',
  '--mlir-print-op-on-diagnostic=false',
];

const CPU = [
  '--iree-hal-target-device=local',
  '--iree-hal-local-target-device-backends=llvm-cpu',
  DATA_TILING,
  '--iree-global-opt-use-im2col-for-convs',
  '--iree-llvmcpu-stack-allocation-limit=1048576',
];

const VULKAN = '--iree-hal-target-device=vulkan';
const VULKAN_WIDER = '--iree-hal-target-device=#hal.device.target<';

const FLOAT16 = /[<x]f16>/;

/**
 * A reduction that is fused with its neighbours keeps whole rows in shared memory unless the device
 * has subgroup operations. Vulkan's baseline has none, and only 16 kB of that memory.
 */
const VULKAN_BASELINE = [VULKAN, MODEST_FUSION];

/**
 * IREE's default target for Vulkan, with types of these widths added. The named GPUs have such types,
 * but also assume a subgroup's size.
 */
function vulkanWith(widths: readonly (16 | 64)[]): string {
  const all = [32, ...widths];
  const compute = all.map((width) => `fp${width}|int${width}`).join('|');
  const storage = all.map((width) => `b${width}`).join('|');
  return `${VULKAN_WIDER}"vulkan", [
  #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {
    iree_codegen.target_info = #iree_gpu.target<
      arch = "vp_android_baseline_2022", features = "spirv:v1.3,cap:Shader",
      wgp = <compute = ${compute}, storage = ${storage}, subgroup = none,
        subgroup_size_choices = [64], max_workgroup_sizes = [128, 128, 64],
        max_thread_count_per_workgroup = 128, max_workgroup_memory_bytes = 16384,
        max_workgroup_counts = [65535, 65535, 65535]>>}>]>`;
}

/** `flags` with another target in place of Vulkan's baseline, or nothing if they name a GPU. */
function widened(flags: readonly string[], widths: readonly (16 | 64)[]): string[] | undefined {
  const at = flags.findIndex((flag) => flag === VULKAN || flag.startsWith(VULKAN_WIDER));
  const isNamed = flags.some((flag) => flag.startsWith('--iree-vulkan-target'));
  return at < 0 || isNamed ? undefined : flags.with(at, vulkanWith(widths));
}

/** Vulkan's baseline would read and write a program's float16 as if it were float32. */
export function flagsForProgram(flags: readonly string[], program: string): readonly string[] {
  return (FLOAT16.test(program) && widened(flags, [16])) || flags;
}

function runsOnCpu(driver: IreeDriver): boolean {
  return driver === 'local-task' || driver === 'local-sync';
}

export function flagsFor(driver: IreeDriver, target: CompileTarget = {}): string[] {
  if (runsOnCpu(driver)) return [...COMMON, ...CPU, ...cpuFlags(target)];
  if (driver === 'vulkan' && target.gpu === undefined) return [...COMMON, ...VULKAN_BASELINE];
  const gpu = target.gpu === undefined ? [] : [`--iree-${driver}-target=${target.gpu}`];
  return [...COMMON, `--iree-hal-target-device=${driver}`, ...gpu];
}

function cpuFlags({ cpu, triple }: CompileTarget): string[] {
  if (triple === undefined) return [`--iree-llvmcpu-target-cpu=${cpu ?? 'host'}`];
  return [
    `--iree-llvmcpu-target-cpu=${cpu ?? 'generic'}`,
    `--iree-llvmcpu-target-triple=${triple}`,
  ];
}

/** The compiler starts its linker through a shell, and does not quote the path. */
export function linkerFlags(linker: string): string[] {
  const quoted = `'${linker.replaceAll("'", `'\\''`)}'`;
  return [
    `--iree-llvmcpu-embedded-linker-path=${quoted}`,
    `--iree-llvmcpu-system-linker-path=${quoted} -flavor gnu`,
  ];
}

/** Flags to try after `failure`, if it may come from a limit of the default target. */
export function fallbackFlags(
  flags: readonly string[],
  program: string,
  failure: string,
): string[] | undefined {
  // IREE's own format for CPU code cannot call the C library, as float64's `sin` must.
  if (failure.includes('error: undefined symbol')) {
    return ['--iree-llvmcpu-link-embedded=false', ...flags];
  }
  // The program is valid by now. What fails on a CPU is nearly always one of these two optimizations.
  if (flags.includes(DATA_TILING) && failure.includes(': error: ')) {
    return [...flags.filter((flag) => flag !== DATA_TILING), MODEST_FUSION];
  }
  // Vulkan's baseline emulates int64 exactly, but cannot divide it.
  if (!/[<x](?:u?i|f)64>/.test(program)) return undefined;
  return widened(flags, FLOAT16.test(program) ? [16, 64] : [64]);
}

/** Checks what a caller chose, before any of it becomes a flag. */
export function checkSettings(settings: {
  readonly driver: IreeDriver;
  readonly target?: CompileTarget | undefined;
  readonly flags?: readonly string[] | undefined;
}): void {
  const { driver, target = {}, flags = [] } = settings;
  if (!DRIVERS.includes(driver)) {
    throw invalidArgument('driver', `one of ${DRIVERS.join(', ')}`, driver);
  }
  const isText = (value: unknown) => typeof value === 'string' && !value.includes('\0');
  if (!Array.isArray(flags) || flags.findIndex((flag) => !isText(flag)) >= 0) {
    throw invalidArgument('flags', 'an array of strings', flags);
  }
  const keys = runsOnCpu(driver) ? ['cpu', 'triple'] : ['gpu'];
  const fits = ([key, name]: [string, unknown]) =>
    name === undefined || (keys.includes(key) && isText(name));
  if (typeof target !== 'object' || target === null || !Object.entries(target).every(fits)) {
    throw invalidArgument(
      `a target for ${driver}`,
      `an object that names its ${keys.join(' or ')}`,
      target,
    );
  }
}
