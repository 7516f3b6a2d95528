#include "cli/console/backlog.hpp"

#include "engine/process/system.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::cli {

void Backlog::add(Printer print, std::string_view bytes) {
  if (!file_) file_.emplace(process::scratch_folder());
  const std::lock_guard lock(mutex_);
  // Whenever the reader has caught up, the file is used again from its start.
  const std::uint64_t end = pieces_.empty() ? 0 : pieces_.back().offset + pieces_.back().size;
  if (!file_->write_at(end, bytes))
    throw Error("cannot keep the output in " + process::scratch_folder().string() +
                " until it is read: use --quiet");
  pieces_.push_back({print, end, bytes.size()});
  if (!printer_.joinable()) printer_ = std::thread(&Backlog::print_all, this);
  changed_.notify_one();
}

void Backlog::print_all() {
  std::string bytes;
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [this] { return finishing_ || !pieces_.empty(); });
    if (pieces_.empty()) return;
    const Piece piece = pieces_.front();
    bytes.resize(piece.size);
    const bool was_read = file_->read_at(piece.offset, bytes);
    pieces_.pop_front();
    // Last words are worth showing, but not a long backlog.
    if (process::interrupt_signal() != 0 && pieces_.size() > 16) continue;
    lock.unlock();
    if (was_read) piece.print(bytes);
    lock.lock();
  }
}

void Backlog::finish() {
  if (!printer_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  changed_.notify_one();
  printer_.join();
  finishing_ = false;
}

}  // namespace holdfast::cli
