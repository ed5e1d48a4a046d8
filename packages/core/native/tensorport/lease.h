#pragma once

// The one layout that addons share with each other. It is plain C, so that addons of different
// releases, compilers and languages agree on it.

#include <stdint.h>

/// Later versions only add fields at the end, so a reader takes any from its own on.
#define TENSORPORT_LEASE_VERSION 1

/// The `napi_type_tag` of an external whose data is a `TensorportLease`.
#define TENSORPORT_LEASE_TAG_LOWER 0x7f3c9a41d26e4b85ULL
#define TENSORPORT_LEASE_TAG_UPPER 0xa1d05be7c8f24639ULL

/// Where lent memory is. The numbers are DLPack's.
enum { TENSORPORT_DEVICE_HOST = 1, TENSORPORT_DEVICE_CUDA = 2 };

/// Memory that one addon lends to another, ready to read. A borrower copies the struct, calls
/// `retain` before it returns to JavaScript, and never writes to the memory.
typedef struct TensorportLease {
  uint32_t version;
  int32_t deviceType;
  /// Which device of that type. It is 0 for the host.
  int32_t ordinal;
  const void* data;
  uint64_t byteLength;
  /// The lender's own, passed to the two functions. It is null once this hold has ended.
  void* owner;
  /// Any thread may call these, also after the lender's environment has ended. They never wait.
  void (*retain)(void* owner);
  void (*release)(void* owner);
} TensorportLease;
