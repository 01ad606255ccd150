// An engine process: answers requests on its socket until the socket closes.
#include "core/engine/process/Serve.h"

#include "core/protocol/Errors.h"
#include "core/protocol/Framing.h"
#include "core/protocol/ValidText.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace stepwell {

/// Ends the process when the client goes, even in the middle of a pass that never returns.
static void exitWithClient() {
  pollfd watched{engineSocket, POLLRDHUP, 0};
  while (poll(&watched, 1, -1) <= 0) {
  }
  _exit(0);
}

/// Prints the instruction that faulted, which tells one crash of a pass from another.
static void reportFault(int signal, siginfo_t *, void *context) {
  const greg_t address = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
  if (Dl_info code{}; dladdr(reinterpret_cast<void *>(address), &code) != 0) {
    const char *slash = std::strrchr(code.dli_fname, '/');
    dprintf(STDERR_FILENO, "\n%s%s+%#llx\n", faultSitePrefix, slash ? slash + 1 : code.dli_fname,
            address - reinterpret_cast<greg_t>(code.dli_fbase));
  }
  raise(signal);
}

int serve(const std::function<Dispatcher()> &start) {
  struct stat socket{};
  if (fstat(engineSocket, &socket) != 0 || !S_ISSOCK(socket.st_mode)) {
    std::fputs("This is one of Stepwell's engines, which stepwell starts by itself.\n", stderr);
    return 2;
  }
  std::thread(exitWithClient).detach();
  // Passes crash in ordinary use, and a core file would hold the whole model.
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);

  const Dispatcher dispatch = start();
  struct sigaction onFault{};
  onFault.sa_sigaction = reportFault;
  onFault.sa_flags = SA_SIGINFO | SA_RESETHAND;
  for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
    sigaction(signal, &onFault, nullptr);

  proto::Request request;
  while (receiveMessage(engineSocket, request)) {
    proto::Response response;
    if (const Status done = dispatch(request, response); !done) {
      *response.mutable_error() = toDiagnostic(done.error());
      if (done.error().message.empty())
        response.mutable_error()->set_message("The engine refused, and gave no reason.");
      response.set_error_kind(static_cast<uint32_t>(done.error().kind));
    }
    // Names in a model are bytes, whatever its format says.
    makeTextValid(response);
    std::fflush(nullptr);
    if (!sendMessage(engineSocket, response))
      break;
  }
  // Tearing a large context down takes time and serves nobody.
  _exit(0);
}

} // namespace stepwell
