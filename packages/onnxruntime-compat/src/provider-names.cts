/**
 * A name that `executionProviders` takes.
 * @public
 */
export interface SupportedBackend {
  name: string;
  /** False if it needs another package, or a GPU's libraries. */
  bundled: boolean;
}

/** What onnxruntime-node has on one system alone. */
const OF_SYSTEM: Partial<Record<string, string[]>> = { win32: ['dml'], darwin: ['coreml'] };

/**
 * The execution providers that this package knows, whether or not they are usable here.
 * @public
 */
export function listSupportedBackends(): SupportedBackend[] {
  const bundled = ['cpu', ...(OF_SYSTEM[process.platform] ?? []), 'webgpu'];
  return [
    ...bundled.map((name) => ({ name, bundled: true })),
    ...['cuda', 'tensorrt', 'iree'].map((name) => ({ name, bundled: false })),
  ];
}
