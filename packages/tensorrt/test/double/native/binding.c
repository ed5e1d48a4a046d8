// Gives the ledger of object.cc to JavaScript. src/index.ts has its types.
#include <node_api.h>

size_t tensorRtDoubleCount(const char* event);
void tensorRtDoubleResetCounts(void);
const char* tensorRtDoubleLiveObjects(void);

static napi_value count(napi_env env, napi_callback_info info) {
  size_t arguments = 1;
  napi_value value = NULL;
  char event[64] = "";
  napi_get_cb_info(env, info, &arguments, &value, NULL, NULL);
  napi_get_value_string_utf8(env, value, event, sizeof event, NULL);
  napi_create_double(env, (double)tensorRtDoubleCount(event), &value);
  return value;
}

static napi_value reset_counts(napi_env env, napi_callback_info info) {
  tensorRtDoubleResetCounts();
  return NULL;
}

static napi_value live_objects(napi_env env, napi_callback_info info) {
  napi_value text = NULL;
  napi_create_string_utf8(env, tensorRtDoubleLiveObjects(), NAPI_AUTO_LENGTH, &text);
  return text;
}

NAPI_MODULE_INIT() {
  const napi_property_descriptor functions[] = {
      {.utf8name = "count", .method = count},
      {.utf8name = "resetCounts", .method = reset_counts},
      {.utf8name = "liveObjects", .method = live_objects},
  };
  napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
  return exports;
}
