// A module need not say which instructions its kernels use, and they may divide by zero. The CPU
// then raises a signal, which here becomes a failed call. Kernels hold no locks and own no memory,
// so leaving one by a jump is safe. The linker sends IREE's calls here.

#include <iree/hal/local/executable_loader.h>
#include <iree/hal/local/local_executable.h>
#include <setjmp.h>  // NOLINT(modernize-deprecated-headers): sigsetjmp is POSIX's.
#include <signal.h>  // NOLINT(modernize-deprecated-headers): so is sigaction.

#include <mutex>

namespace tensorport::iree {
namespace {

/// Where a trap on this thread goes, while it runs a kernel.
thread_local sigjmp_buf* trapLanding = nullptr;

/// What each signal did before. They are written once, before the handler can run.
struct sigaction onIllegalInstruction;
struct sigaction onArithmeticFault;

void onTrap(int number, siginfo_t* info, void* context) {
  const bool isFromCpu = info->si_code > 0;
  if (trapLanding != nullptr && isFromCpu) {
    siglongjmp(*trapLanding, number);
  }
  const struct sigaction& before = number == SIGILL ? onIllegalInstruction : onArithmeticFault;
  if ((before.sa_flags & SA_SIGINFO) != 0) {
    before.sa_sigaction(number, info, context);
  } else if (before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN) {
    before.sa_handler(number);
  } else if (isFromCpu || before.sa_handler == SIG_DFL) {
    signal(number, SIG_DFL);
    raise(number);
  }
}

void catchTraps() {
  struct sigaction action{};
  action.sa_sigaction = onTrap;
  // The signal stays unblocked, so a jump need not restore the mask with a system call.
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  sigaction(SIGILL, &action, &onIllegalInstruction);
  sigaction(SIGFPE, &action, &onArithmeticFault);
}

/// `call` must have nothing to destroy.
template <typename Call>
iree_status_t withTrapsCaught(const Call& call) {
  sigjmp_buf landing;
  iree_status_t status = nullptr;
  switch (sigsetjmp(landing, 0)) {
    case 0:
      trapLanding = &landing;
      status = call();
      break;
    case SIGILL:
      status = iree_make_status(IREE_STATUS_INCOMPATIBLE,
                                "the module needs an instruction which this device lacks. Compile "
                                "it for this machine");
      break;
    default:
      status = iree_make_status(IREE_STATUS_INVALID_ARGUMENT,
                                "an integer division in the module overflows or divides by zero");
  }
  trapLanding = nullptr;
  return status;
}

}  // namespace
}  // namespace tensorport::iree

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's own names.
extern "C" {

decltype(iree_hal_executable_loader_try_load) __real_iree_hal_executable_loader_try_load;
decltype(iree_hal_local_executable_issue_call) __real_iree_hal_local_executable_issue_call;
decltype(iree_hal_local_executable_issue_dispatch_inline)
    __real_iree_hal_local_executable_issue_dispatch_inline;

iree_status_t __wrap_iree_hal_executable_loader_try_load(iree_hal_executable_loader_t* loader,
                                                         const iree_hal_executable_params_t* params,
                                                         iree_host_size_t workers,
                                                         iree_hal_executable_t** loaded) {
  static std::once_flag once;
  std::call_once(once, tensorport::iree::catchTraps);
  iree_status_t status =
      __real_iree_hal_executable_loader_try_load(loader, params, workers, loaded);
  if (iree_status_is_ok(status)) {
    // With these, workers call the kernels directly.
    iree_hal_local_executable_cast(*loaded)->dispatch_ptrs = nullptr;
  }
  return status;
}

iree_status_t __wrap_iree_hal_local_executable_issue_call(
    iree_hal_local_executable_t* executable, iree_host_size_t ordinal,
    const iree_hal_executable_dispatch_state_v0_t* dispatch,
    const iree_hal_executable_workgroup_state_v0_t* workgroup, uint32_t worker) {
  return tensorport::iree::withTrapsCaught([&] {
    return __real_iree_hal_local_executable_issue_call(executable, ordinal, dispatch, workgroup,
                                                       worker);
  });
}

iree_status_t __wrap_iree_hal_local_executable_issue_dispatch_inline(
    iree_hal_local_executable_t* executable, iree_host_size_t ordinal,
    const iree_hal_executable_dispatch_state_v0_t* dispatch, uint32_t processor,
    iree_byte_span_t memory) {
  return tensorport::iree::withTrapsCaught([&] {
    return __real_iree_hal_local_executable_issue_dispatch_inline(executable, ordinal, dispatch,
                                                                  processor, memory);
  });
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
