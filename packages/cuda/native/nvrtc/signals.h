#pragma once

namespace tensorport::cuda {

/// Keeps a library that `dlopen` gave from changing the process's signal handlers. Call it before
/// any thread uses the library. Throws RUNTIME_NOT_FOUND.
///
/// During its first compile, NVRTC takes SIGINT and SIGTERM for a handler that calls `exit(4)`. It
/// then puts the old handlers back with `signal`, which drops their flags. Node's own handler
/// raises the signal again and counts on SA_RESETHAND to die of it, so from then on it would loop
/// for ever. Restoring the handlers afterwards would still lose a signal, or a listener, that came
/// meanwhile.
void keepFromSignals(void* library);

}  // namespace tensorport::cuda
