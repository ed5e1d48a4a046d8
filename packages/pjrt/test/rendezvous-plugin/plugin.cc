// The real plugin, REAL_PLUGIN, with a rendezvous in front. It stands in for a GPU plugin, since
// the CPU's never calls its store.
//
// Each of `num_nodes` clients puts its `greeting` and gets everyone's, on threads of its own. Its
// platform version then holds what it saw. With `run_key`, each run first gets that key, and with
// `watch_key`, a thread waits for that one until the client is destroyed. With no `num_nodes`, the
// platform version lists the type and value of each option.

#include <dlfcn.h>
#include <pjrt_c_api.h>

#include <future>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::string_literals;

const PJRT_Api* real;
PJRT_Api table;

/// Errors of ours start with a null pointer, which the real plugin's never do.
struct Failure {
  void* mark = nullptr;
  PJRT_Error_Code code;
  std::string message;
};

const Failure* ours(const PJRT_Error* error) {
  const auto* failure = reinterpret_cast<const Failure*>(error);
  return failure != nullptr && failure->mark == nullptr ? failure : nullptr;
}

PJRT_CallbackError fail = [](PJRT_Error_Code code, const char* message, size_t size) {
  return reinterpret_cast<PJRT_Error*>(new Failure{.code = code, .message = {message, size}});
};

struct Thrown {
  PJRT_Error* error;
};

struct Node {
  PJRT_Client_Create_Args store;
  std::map<std::string, std::string> options;
  std::string seen;
  std::thread watcher;

  template <typename Args>
  static std::string take(PJRT_Error* error, const Args& args) {
    if (error != nullptr) {
      throw Thrown{error};
    }
    std::string value(args.value, args.value_size);
    args.value_deleter_callback(args.value);
    return value;
  }

  std::string get(const std::string& key) const {
    PJRT_KeyValueGetCallback_Args args{sizeof(args),
                                       nullptr,
                                       key.data(),
                                       key.size(),
                                       std::stoi(options.at("timeout_ms")),
                                       &fail,
                                       store.kv_get_user_arg};
    return take(store.kv_get_callback(&args), args);
  }

  std::string tryGet(const std::string& key) const {
    PJRT_KeyValueTryGetCallback_Args args{sizeof(args), nullptr, key.data(),
                                          key.size(),   &fail,   store.kv_try_get_user_arg};
    PJRT_Error* error = store.kv_try_get_callback(&args);
    return ours(error) && ours(error)->code == PJRT_Error_Code_NOT_FOUND ? "none"
                                                                         : take(error, args);
  }

  void put(const std::string& key, const std::string& value) const {
    PJRT_KeyValuePutCallback_Args args{
        sizeof(args), nullptr,      key.data(), key.size(),
        value.data(), value.size(), &fail,      store.kv_put_user_arg};
    if (PJRT_Error* error = store.kv_put_callback(&args)) {
      throw Thrown{error};
    }
  }

  void meet() {
    const std::string prefix = "node\0\xff"s;
    const std::string own = prefix + options.at("node_id");
    seen = tryGet(own);
    put(own, options.at("greeting"));
    std::vector<std::future<std::string>> greetings;
    for (int node = 0; node < std::stoi(options.at("num_nodes")); ++node) {
      greetings.push_back(
          std::async(std::launch::async, &Node::get, this, prefix + std::to_string(node)));
    }
    for (auto& greeting : greetings) {
      seen += "|" + greeting.get();
    }
    seen += "|" + tryGet(own);
  }
};

std::mutex mutex;
auto& nodes = *new std::map<PJRT_Client*, Node*>;
Node* lastWithRunKey;

Node* nodeOf(PJRT_Client* client) {
  const std::lock_guard lock(mutex);
  return nodes.at(client);
}

std::string print(const PJRT_NamedValue& value) {
  std::string list;
  switch (value.type) {
    case PJRT_NamedValue_kString:
      return {value.string_value, value.value_size};
    case PJRT_NamedValue_kInt64:
      return std::to_string(value.int64_value);
    case PJRT_NamedValue_kFloat:
      return std::to_string(value.float_value);
    case PJRT_NamedValue_kBool:
      return value.bool_value ? "true" : "false";
    default:
      for (size_t index = 0; index < value.value_size; ++index) {
        list += std::to_string(value.int64_array_value[index]) + ";";
      }
      return list;
  }
}

PJRT_Error* create(PJRT_Client_Create_Args* args) try {
  auto* node = new Node{*args, {{"timeout_ms", "20000"}, {"greeting", ""}}};
  for (size_t index = 0; index < args->num_options; ++index) {
    const PJRT_NamedValue& value = args->create_options[index];
    const std::string name(value.name, value.name_size);
    node->options[name] = print(value);
    node->seen += name + ":" + std::to_string(value.type) + "=" + print(value) + " ";
  }
  if (node->options.contains("num_nodes")) {
    node->meet();
  }
  if (node->options.contains("watch_key")) {
    node->watcher = std::thread([node] {
      try {
        node->get(node->options.at("watch_key"));
      } catch (const Thrown&) {
      }
    });
  }
  PJRT_Error* error = real->PJRT_Client_Create(args);
  const std::lock_guard lock(mutex);
  nodes[args->client] = node;
  lastWithRunKey = node->options.contains("run_key") ? node : nullptr;
  return error;
} catch (const Thrown& thrown) {
  return thrown.error;
}

PJRT_Error* destroy(PJRT_Client_Destroy_Args* args) {
  if (Node* node = nodeOf(args->client); node->watcher.joinable()) {
    node->watcher.join();
  }
  return real->PJRT_Client_Destroy(args);
}

PJRT_Error* execute(PJRT_LoadedExecutable_Execute_Args* args) try {
  if (const Node* node = lastWithRunKey) {
    std::async(std::launch::async, &Node::get, node, node->options.at("run_key")).get();
  }
  return real->PJRT_LoadedExecutable_Execute(args);
} catch (const Thrown& thrown) {
  return thrown.error;
}

PJRT_Error* platformVersion(PJRT_Client_PlatformVersion_Args* args) {
  const std::string& seen = nodeOf(args->client)->seen;
  args->platform_version = seen.data();
  args->platform_version_size = seen.size();
  return nullptr;
}

PJRT_Error* memoryStats(PJRT_Device_MemoryStats_Args* args) {
  static int64_t calls = 0;
  args->bytes_in_use = ++calls;
  args->bytes_limit = 4096;
  args->bytes_limit_is_set = true;
  return nullptr;
}

void wrapErrors() {
  table.PJRT_Error_Destroy = [](PJRT_Error_Destroy_Args* args) {
    ours(args->error) ? delete ours(args->error) : real->PJRT_Error_Destroy(args);
  };
  table.PJRT_Error_Message = [](PJRT_Error_Message_Args* args) {
    const Failure* failure = ours(args->error);
    if (failure == nullptr) {
      return real->PJRT_Error_Message(args);
    }
    args->message = failure->message.data();
    args->message_size = failure->message.size();
  };
  table.PJRT_Error_GetCode = [](PJRT_Error_GetCode_Args* args) -> PJRT_Error* {
    if (!ours(args->error)) {
      return real->PJRT_Error_GetCode(args);
    }
    args->code = ours(args->error)->code;
    return nullptr;
  };
}

}  // namespace

extern "C" const PJRT_Api* GetPjrtApi() {
  void* getRealApi = dlsym(dlopen(REAL_PLUGIN, RTLD_LAZY), "GetPjrtApi");
  real = reinterpret_cast<const PJRT_Api* (*)()>(getRealApi)();
  table = *real;
  // It takes options that the real plugin does not, so it must not pass for that one.
  ++table.pjrt_api_version.minor_version;
  wrapErrors();
  table.PJRT_Client_Create = create;
  table.PJRT_Client_Destroy = destroy;
  table.PJRT_Client_PlatformVersion = platformVersion;
  table.PJRT_LoadedExecutable_Execute = execute;
  table.PJRT_Device_MemoryStats = memoryStats;
  // A client must start without these.
  table.PJRT_Client_TopologyDescription = nullptr;
  table.PJRT_Device_LocalHardwareId = [](PJRT_Device_LocalHardwareId_Args*) {
    return fail(PJRT_Error_Code_UNIMPLEMENTED, "", 0);
  };
  return &table;
}
