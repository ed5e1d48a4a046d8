# Defines the static library `tensorport_ggml`: ggml's routines for GGUF's block types. The addon's
# build needs `--sdk ggml`. The linker must drop the unused routines, which need the rest of ggml.

block()
  set(source "${TENSORPORT_SDK_GGML}/src")
  if(avx2 IN_LIST TENSORPORT_INSTRUCTION_SETS)
    set(vector "${source}/ggml-cpu/arch/x86/quants.c")
    set_source_files_properties("${vector}" PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mf16c;-mbmi2")
  else()
    set(vector "${source}/ggml-cpu/arch/arm/quants.c")
  endif()
  add_library(tensorport_ggml STATIC "${source}/ggml-quants.c" "${source}/ggml-cpu/quants.c" "${vector}")
  set_target_properties(tensorport_ggml PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden)
  target_include_directories(tensorport_ggml SYSTEM
    PUBLIC "${source}" "${TENSORPORT_SDK_GGML}/include"
    PRIVATE "${source}/ggml-cpu")
  # Its assertions end the process on input that is not finite.
  target_compile_definitions(tensorport_ggml PRIVATE NDEBUG)
  # Its headers have such routines too, which stay in a source that is not optimized.
  target_compile_options(tensorport_ggml
    PUBLIC -ffunction-sections
    PRIVATE -O2 -ffp-contract=off -fdata-sections -fno-sanitize=undefined)
  target_link_options(tensorport_ggml INTERFACE
    $<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip,LINKER:--gc-sections>)
endblock()
