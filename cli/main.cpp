#include <fcntl.h>
#include <unistd.h>

#include <holdfast/process/interrupt.hpp>
#include <holdfast/process/probe.hpp>

#include "cli/dispatch.hpp"
#include "cli/signing.hpp"

namespace {

/// If one of the standard descriptors were left closed, the next file opened would take its place.
void fill_standard_descriptors() {
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

}  // namespace

int main(int argc, char** argv) {
  holdfast::process::serve_probe(argc, argv);
  fill_standard_descriptors();
  holdfast::cli::hide_signing_key();
  holdfast::process::catch_interrupts();
  return holdfast::cli::dispatch({argv + 1, argv + argc});
}
