// Gives cuda_double.h to JavaScript. src/binding.ts has its types.
#include <node_api.h>
#include <stdint.h>

#include "cuda_double.h"

typedef struct {
  napi_env env;
  napi_value values[4];
  char text[128];
} Arguments;

static size_t number(Arguments* arguments, int index) {
  int64_t value = 0;
  napi_get_value_int64(arguments->env, arguments->values[index], &value);
  return value;
}

static const char* text(Arguments* arguments, int index) {
  napi_get_value_string_utf8(arguments->env, arguments->values[index], arguments->text,
                             sizeof arguments->text, NULL);
  return arguments->text;
}

static const void* bytes(Arguments* arguments, int index) {
  void* data = NULL;
  napi_get_buffer_info(arguments->env, arguments->values[index], &data, NULL);
  return data;
}

static const char* error_name(CUresult error) {
  const char* name = NULL;
  return cuGetErrorName(error, &name) == CUDA_SUCCESS ? name : "";
}

#define TEXT(value) napi_create_string_utf8(env, value, NAPI_AUTO_LENGTH, &result)

#define FUNCTIONS(X)                                                                            \
  X(recordMisuse, cudaDoubleRecordMisuse())                                                     \
  X(takeMisuse, TEXT(cudaDoubleTakeMisuse()))                                                   \
  X(liveResources, TEXT(cudaDoubleLiveResources()))                                             \
  X(failCall, cudaDoubleFailCall(text(&in, 0), number(&in, 1), number(&in, 2), number(&in, 3))) \
  X(faultNextKernel, cudaDoubleFaultNextKernel(number(&in, 0)))                                 \
  X(setDelay, cudaDoubleSetDelay(number(&in, 0)))                                               \
  X(setMemory, cudaDoubleSetMemory(number(&in, 0)))                                             \
  X(hold, cudaDoubleHold(number(&in, 0) != 0))                                                  \
  X(resetControls, cudaDoubleResetControls())                                                   \
  X(count, napi_create_double(env, (double)cudaDoubleCount(text(&in, 0)), &result))             \
  X(imageKey, TEXT(cudaDoubleImageKey(bytes(&in, 0))))                                          \
  X(errorName, TEXT(error_name(number(&in, 0))))

#define DEFINE(name, body)                                             \
  static napi_value js_##name(napi_env env, napi_callback_info info) { \
    Arguments in = {.env = env};                                       \
    size_t count = 4;                                                  \
    napi_value result = NULL;                                          \
    napi_get_cb_info(env, info, &count, in.values, NULL, NULL);        \
    body;                                                              \
    return result;                                                     \
  }
FUNCTIONS(DEFINE)

#define DESCRIBE(name, body) {.utf8name = #name, .method = js_##name},

NAPI_MODULE_INIT() {
  const napi_property_descriptor functions[] = {FUNCTIONS(DESCRIBE)};
  napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
  return exports;
}
