/* Boost.Stacktrace, with the back end that runs addr2line. For another release:
 *
 *     CFLAGS=-I$PREFIX/include framecheck check symbols/boost */
#include <framecheck.h>

#if __has_include(<boost/stacktrace.hpp>)
#define BOOST_STACKTRACE_USE_ADDR2LINE
#include <boost/stacktrace.hpp>
#include <string>
#include <vector>

const char framecheck_traits[] = "no-inlined-frames";

size_t framecheck_capture_source(fc_source *out, size_t skip, size_t count) {
    static std::vector<std::string> strings;
    boost::stacktrace::stacktrace trace(skip + 1, count);
    strings.resize(2 * trace.size());
    for (size_t i = 0; i < trace.size(); i++) {
        strings[2 * i] = trace[i].name();
        strings[2 * i + 1] = trace[i].source_file();
        out[i] = {strings[2 * i].c_str(), strings[2 * i + 1].c_str(),
                  static_cast<uint32_t>(trace[i].source_line())};
    }
    return trace.size();
}
#else
const char *framecheck_unavailable() {
    return "Boost's headers are not installed (libboost-dev)";
}
#endif
