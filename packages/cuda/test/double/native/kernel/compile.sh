# Compiles $1.cc into $1.so, with messages in $1.log. The double runs its copy in the SDK cache.
set -eu
here=$(dirname "$0")
scratch=$(mktemp -d "$1.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
exec >"$1.log" 2>&1

# Linking is a step of its own, so that the double's hooks replace the sanitizer's library.
g++ -std=c++20 -O1 -w -fPIC -fvisibility=hidden -fno-exceptions -fno-strict-aliasing \
  -fno-threadsafe-statics -fno-gnu-unique -fno-delete-null-pointer-checks -U_FORTIFY_SOURCE \
  -fsanitize=thread --param tsan-instrument-func-entry-exit=0 \
  -I "$here" -c "$1.cc" -o "$scratch/kernel.o"
g++ -shared -Wl,--no-undefined "$scratch/kernel.o" "$here/../../libcuda-double.so" \
  -o "$scratch/kernel.so"
mv "$scratch/kernel.so" "$1.so"
