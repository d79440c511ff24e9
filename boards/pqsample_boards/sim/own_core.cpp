// Ends the simulated board, with one line for the host, when a user's core makes it pointless to go on.
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <string>

#include "verilated.h"

namespace {

constexpr int kSecondsForACycle = 1;  // of processor time, so that a busy machine does not count

volatile std::sig_atomic_t ticked = 1;

[[noreturn]] void stop(const char* reason) {
    for (const char* piece : {"error: ", reason, "\n"})
        if (write(STDOUT_FILENO, piece, std::strlen(piece)) < 0) break;
    _exit(1);
}

[[noreturn]] void stop_at(const char* file, int line, const std::string& reason) {
    Verilated::runFlushCallbacks();
    stop((std::string(file) + ", line " + std::to_string(line) + ": " + reason).c_str());
}

void watch(int) {
    // An idle board runs no cycles either, but it takes far longer to use that much time.
    static std::time_t before = 0;
    const std::time_t now = std::time(nullptr);
    const bool busy = now - before < 60 * kSecondsForACycle;
    before = now;
    if (busy && !ticked) stop("the core's clock cycle never ends; look for a loop whose condition always holds");
    ticked = 0;
}

[[maybe_unused]] const int watching = [] {
    std::signal(SIGVTALRM, watch);
    const itimerval period{{kSecondsForACycle, 0}, {kSecondsForACycle, 0}};
    return setitimer(ITIMER_VIRTUAL, &period, nullptr);
}();

}  // namespace

void pqsample_tick() { ticked = 1; }

void pqsample_bad_tkeep() {
    stop("the core's m_axis_tkeep has a gap or part of a sample; keep whole samples, from the lowest up");
}

void vl_finish(const char* file, int line, const char*) {
    stop_at(file, line, "the core called $finish; remove the call, or its cause");
}

void vl_stop(const char* file, int line, const char*) {
    stop_at(file, line, "the core called $stop, $error or $fatal; remove the call, or its cause");
}

void vl_fatal(const char*, int, const char*, const char* message) {
    if (std::strstr(message, "converge"))
        stop("the core has a combinational loop that never settles; break it with a register");
    stop((std::string("the core stopped Verilator: ") + message).c_str());
}

void vl_warn(const char* file, int, const char*, const char* message) {
    if (std::strstr(message, "not found"))
        stop((std::string("the core's table ") + file + " was not found; name it in one plain string").c_str());
    std::fprintf(stderr, "warning: %s\n", message);
}
