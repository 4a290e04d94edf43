#include "core/journal/segment_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "core/journal/segment_format.h"

namespace berth::journal {
namespace {

absl::Status Cannot(absl::string_view verb, const std::filesystem::path& path,
                    std::error_code error = {errno, std::generic_category()}) {
  return absl::UnavailableError(absl::StrCat("cannot ", verb, " ", path.string(), ": ", error.message()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<SegmentFiles>> SegmentFiles::Open(const std::filesystem::path& directory,
                                                                 uint64_t max_bytes) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) return Cannot("make", directory, error);
  std::unique_ptr<SegmentFiles> files(new SegmentFiles(directory, max_bytes));
  files->lock_ = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (files->lock_ < 0 || access(directory.c_str(), W_OK) != 0) return Cannot("write in", directory);
  if (flock(files->lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return absl::UnavailableError(absl::StrCat("another core records in ", directory.string()));
  }
  const auto segments = ListSegments(directory);
  if (!segments.ok()) return segments.status();
  for (const auto& [number, path] : *segments) {
    const uint64_t size = std::filesystem::file_size(path, error);
    if (error) return Cannot("read", path, error);
    files->segments_.push_back({path, size});
    files->bytes_ += size;
    files->last_number_ = number;
  }
  return files;
}

SegmentFiles::~SegmentFiles() {
  if (file_ >= 0) close(file_);
  if (lock_ >= 0) close(lock_);
}

absl::Status SegmentFiles::BeginSegment() {
  if (file_ >= 0) close(file_);
  const std::filesystem::path path = directory_ / SegmentName(++last_number_);
  file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file_ < 0) return Cannot("make", path);
  segments_.push_back({path});
  return Append(FirstLine());
}

absl::Status SegmentFiles::MakeRoom(uint64_t needed) {
  if (segments_.back().bytes + needed > max_bytes_) {
    return absl::ResourceExhaustedError(
        absl::StrCat("one segment would take more than the limit of ", max_bytes_, " bytes; raise --record-limit"));
  }
  for (; bytes_ + needed > max_bytes_ || segments_.size() > kMaxSegments; segments_.pop_front()) {
    if (unlink(segments_.front().path.c_str()) != 0 && errno != ENOENT) return Cannot("remove", segments_.front().path);
    bytes_ -= segments_.front().bytes;
  }
  return absl::OkStatus();
}

absl::Status SegmentFiles::Append(absl::string_view bytes) {
  if (absl::Status room = MakeRoom(bytes.size()); !room.ok()) return room;
  while (!bytes.empty()) {
    const ssize_t written = write(file_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return Cannot("write", segments_.back().path);
    bytes.remove_prefix(written);
    segments_.back().bytes += written;
    bytes_ += written;
  }
  return absl::OkStatus();
}

}  // namespace berth::journal
