// Files share a process, so that the runtimes load once. Each still gets its own modules and client.

import { channel } from 'node:diagnostics_channel';
import { vi } from 'vitest';

// Some time after Node 20 collects a channel it forgets the name, even if a new channel has taken it.
// Subscribers then hear nothing of the new one. So the channels must outlive each file's modules.
globalThis.keptChannels ??= ['tensorport:trace', 'tensorport:variant'].map((name) => channel(name));

vi.resetModules();
vi.unstubAllEnvs();
