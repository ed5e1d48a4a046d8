add_library(tensorport_kernels STATIC
  attention_call.cc dense.cc dense_call.cc kernels.cc normalization_call.cc)
target_include_directories(tensorport_kernels SYSTEM PRIVATE "${TENSORPORT_SDK_XLA_FFI}/include")

function(tensorport_configure_kernels target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# A tile is only of use in registers, so the vectorized sources are optimized in every
# configuration. With a sanitizer's checks in each unrolled loop, that would take minutes.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  set(optimization -O2)
endif()

# Builds `sources` into the namespace `name`, with the compiler flags that follow.
function(tensorport_add_instruction_set name sources)
  set(target tensorport_kernels_${name})
  add_library(${target} OBJECT ${sources})
  tensorport_configure_kernels(${target})
  target_compile_definitions(${target} PRIVATE TENSORPORT_INSTRUCTION_SET=${name})
  target_compile_options(${target} PRIVATE ${optimization} -ffp-contract=fast -fno-math-errno ${ARGN})
  target_sources(tensorport_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

tensorport_configure_kernels(tensorport_kernels)
tensorport_compile_as_one(tensorport_kernels)
set(routines attention_block.cc dense_slice.cc normalization_row.cc)
tensorport_add_instruction_set(baseline "${routines}")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  # kernels.cc asks the CPU for these same features.
  tensorport_add_instruction_set(avx2 "${routines}" -mavx2 -mfma)
  tensorport_add_instruction_set(avx512 "${routines}" -mavx512f -mfma)
  tensorport_add_instruction_set(avx512vnni dense_slice.cc -mavx512bw -mavx512vnni -mfma)
  tensorport_add_instruction_set(avx512bf16 dense_slice.cc -mavx512bw -mavx512bf16 -mfma)
  target_compile_definitions(tensorport_kernels PRIVATE TENSORPORT_HAS_AVX_KERNELS)
endif()
