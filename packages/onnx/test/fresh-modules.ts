// Files share a process, so that the runtimes load once. Each still gets its own modules and client.

import { vi } from 'vitest';

vi.resetModules();
vi.unstubAllEnvs();
