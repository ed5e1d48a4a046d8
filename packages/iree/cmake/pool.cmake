# Vulkan's memory pool looks for room only in the slab that last had a release, and never frees the
# others, so releasing several buffers together leaks slabs. The addon gets a copy that remembers
# them, which the linker takes in place of IREE's own.

file(READ "${TENSORPORT_SDK_IREE}/runtime/src/iree/hal/memory/tlsf_pool.c" pool)

function(replace_in_pool old new)
  string(FIND "${pool}" "${old}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "IREE's tlsf_pool.c has changed. See whether it still forgets slabs.")
  endif()
  string(REPLACE "${old}" "${new}" pool "${pool}")
  set(pool "${pool}" PARENT_SCOPE)
endfunction()

set(remember "iree_hal_tlsf_pool_note_reuse_candidate(pool, slab_index);")
replace_in_pool("} else {\n      ${remember}" "}\n    {\n      ${remember}")
replace_in_pool("CANDIDATE_CAPACITY = 4," "CANDIDATE_CAPACITY = 255,")

set(copy "${CMAKE_CURRENT_BINARY_DIR}/tlsf_pool.c")
file(GENERATE OUTPUT "${copy}" CONTENT "${pool}")
target_sources(iree PRIVATE "${copy}")
set_source_files_properties("${copy}" PROPERTIES COMPILE_OPTIONS -w)
