# Defines the static library `tensorport_kernels`. The addon's build needs `--sdk highway`.

# The package manager reaches this folder through a link, which the linters do not follow.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" TENSORPORT_KERNELS_DIR)

set(TENSORPORT_INSTRUCTION_SETS baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND TENSORPORT_INSTRUCTION_SETS sse4 avx2 avx512)
  set(TENSORPORT_HIGHWAY_baseline HWY_SSE2)
  set(TENSORPORT_HIGHWAY_sse4 HWY_SSE4)
  set(TENSORPORT_HIGHWAY_avx2 HWY_AVX2)
  set(TENSORPORT_HIGHWAY_avx512 HWY_AVX3)
  set(TENSORPORT_HIGHWAY_avx512dot HWY_AVX3)
else()
  set(TENSORPORT_HIGHWAY_baseline HWY_NEON_WITHOUT_AES)
endif()

# Most of a source's time goes to its headers, so each target is compiled as one unit.
function(tensorport_configure_kernels target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${target} PUBLIC "${TENSORPORT_KERNELS_DIR}/include")
  target_include_directories(${target} SYSTEM PRIVATE "${TENSORPORT_SDK_HIGHWAY}")
  target_compile_definitions(${target} PRIVATE HWY_STATIC_DEFINE HWY_COMPILE_ONLY_STATIC)
  if(NOT MSVC)
    # A product and a sum are fused only where the source says `MulAdd`.
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
    # -O3 only takes longer. With a sanitizer's checks in each unrolled loop, -O2 takes minutes.
    if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
      target_compile_options(${target} PRIVATE -O2)
    endif()
  endif()
endfunction()

# Compiles the sources that follow into `target`, for one instruction set.
function(tensorport_add_sources_for_set target set)
  set(unit ${target}_${set})
  add_library(${unit} OBJECT ${ARGN})
  tensorport_configure_kernels(${unit})
  target_include_directories(${unit} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${unit} PRIVATE
    TENSORPORT_SET=${set} HWY_BASELINE_TARGETS=${TENSORPORT_HIGHWAY_${set}})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${unit}>)
endfunction()

# Compiles the sources that follow into `target`, once for each instruction set. Call it once for a
# target. The sources make one unit, so their private names must differ.
function(tensorport_add_vector_sources target)
  foreach(set IN LISTS TENSORPORT_INSTRUCTION_SETS)
    tensorport_add_sources_for_set(${target} ${set} ${ARGN})
  endforeach()
endfunction()

block()
  set(native "${TENSORPORT_KERNELS_DIR}/native")
  file(GLOB plain CONFIGURE_DEPENDS "${native}/*.cc")
  file(GLOB vector CONFIGURE_DEPENDS "${native}/vector/*.cc")
  add_library(tensorport_kernels STATIC ${plain})
  tensorport_configure_kernels(tensorport_kernels)
  tensorport_add_vector_sources(tensorport_kernels ${vector})
  if(avx512 IN_LIST TENSORPORT_INSTRUCTION_SETS)
    tensorport_add_sources_for_set(tensorport_kernels avx512dot "${native}/vector/avx512dot/dense.cc")
    target_compile_definitions(tensorport_kernels_avx512dot PRIVATE TENSORPORT_DOT_PRODUCTS)
    # What asks the CPU for its features.
    set(hwy "${TENSORPORT_SDK_HIGHWAY}/hwy")
    add_library(tensorport_highway OBJECT "${hwy}/abort.cc" "${hwy}/targets.cc")
    tensorport_configure_kernels(tensorport_highway)
    target_sources(tensorport_kernels PRIVATE $<TARGET_OBJECTS:tensorport_highway>)
  endif()
endblock()
