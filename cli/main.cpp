#include "cli/command.hpp"
#include "cli/credentials.hpp"
#include "engine/process/console.hpp"
#include <holdfast/process/interrupt.hpp>
#include <holdfast/process/probe.hpp>

int main(int argc, char** argv) {
  holdfast::process::serve_probe(argc, argv);
  holdfast::open_closed_streams();
  holdfast::cli::hide_credentials();
  holdfast::process::catch_interrupts();
  return holdfast::cli::dispatch({argv + 1, argv + argc});
}
