import { join } from 'node:path';

/** How to build with a sanitizer, and how to run what was built. */
interface Sanitizer {
  /** For C and C++. */
  readonly flags: readonly string[];
  /** For C++ alone, which leaves out IREE's runtime. */
  readonly cxxFlags: readonly string[];
  readonly linkFlags: readonly string[];
  /** GCC's library, which must be in a process before its first allocation. */
  readonly runtime: string;
  /** The options in each of the environment variables that it reads. */
  readonly options: Readonly<Record<string, readonly string[]>>;
}

const commonOptions = [
  // A request for too much memory must fail as it does with no sanitizer.
  'allocator_may_return_null=1',
  // A failed assertion leaves a report, even in a process whose ending no test looks at.
  'handle_abort=1',
  // GCC 12 guesses the size of a library's thread-local block, and dies when it guesses wrong.
  'intercept_tls_get_addr=0',
];

const watchedCalls = ['memcpy', 'memmove', 'memset', 'free', '_ZdlPv', '_ZdlPvm'];

export const sanitizers = {
  address: {
    flags: ['-fsanitize=address'],
    cxxFlags: [
      '-fsanitize=undefined,float-cast-overflow',
      // Checks indices of spans and vectors, also where they stay inside an allocation.
      '-D_GLIBCXX_ASSERTIONS',
    ],
    // Beside AddressSanitizer's shared library, a shared libubsan ignores `log_path`.
    linkFlags: ['-static-libubsan', '-Wl,--exclude-libs,ALL'],
    runtime: 'libasan.so',
    options: {
      ASAN_OPTIONS: [
        ...commonOptions,
        'detect_stack_use_after_return=1',
        // It cannot see the pointers in V8's heap, so live objects would count as leaks.
        'detect_leaks=0',
      ],
      UBSAN_OPTIONS: ['print_stacktrace=1'],
    },
  },
  thread: {
    flags: ['-fsanitize=thread'],
    cxxFlags: [],
    linkFlags: [
      join(import.meta.dirname, '../../native/watched_calls.cc'),
      ...watchedCalls.map((symbol) => `-Wl,--wrap=${symbol}`),
    ],
    runtime: 'libtsan.so',
    options: {
      TSAN_OPTIONS: [
        ...commonOptions,
        // The one suppression: what third parties' libraries do to memory. See watched_calls.cc.
        'ignore_noninstrumented_modules=1',
        'atexit_sleep_ms=0',
        'second_deadlock_stack=1',
      ],
    },
  },
} as const satisfies Record<string, Sanitizer>;

/** `address` includes UndefinedBehaviorSanitizer. */
export type SanitizerName = keyof typeof sanitizers;

export const sanitizerNames = Object.keys(sanitizers) as readonly SanitizerName[];
