/* A subject timed in the usual ways, on 1,000 method frames.
 *
 *   rival LIBRARY TIMES            a plain loop, for hyperfine
 *   rival LIBRARY --benchmark_...  Google Benchmark */
#include <benchmark/benchmark.h>
#include <cstdlib>
#include <dlfcn.h>
#include <framecheck.h>

namespace {

constexpr uint32_t depth = 1000;
fc_frame frames[depth];
fc_entry out[depth];
decltype(framecheck_capture_vm) *capture;

void capture_all(benchmark::State &state) {
    for (auto _ : state)
        capture(frames, depth, 0, FC_ALL, out);
}
BENCHMARK(capture_all);

} // namespace

int main(int count, char **arguments) {
    void *library = count > 2 ? dlopen(arguments[1], RTLD_NOW) : nullptr;
    if (!library)
        return 2;
    capture = reinterpret_cast<decltype(capture)>(dlsym(library, "framecheck_capture_vm"));
    for (uint32_t i = 0; i < depth; i++)
        frames[i] = {FC_METHOD, i, i + 1};
    if (arguments[2][0] == '-') {
        benchmark::Initialize(&count, arguments);
        return benchmark::RunSpecifiedBenchmarks() == 1 ? 0 : 2;
    }
    for (long left = std::strtol(arguments[2], nullptr, 10); left > 0; left--)
        capture(frames, depth, 0, FC_ALL, out);
    return 0;
}
