#include "core/replay/replay.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/host/config_sources.h"
#include "core/journal/image.h"
#include "core/replay/comparison.h"
#include "core/replay/tracer.h"
#include "core/replay/verifier.h"

namespace berth::replay {
namespace {

std::string FormatTime(Nanos time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromUnixNanos(time), absl::UTCTimeZone());
}

std::string Counted(uint64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

Report Introduce(const journal::Reading& reading) {
  Report report{.damaged = !reading.damage.empty()};
  if (reading.segments > 0) {
    report.lines.push_back(absl::StrCat("Read ", Counted(reading.entries, "input"), " in ",
                                        Counted(reading.segments, "segment"), ", from ", FormatTime(reading.first_time),
                                        " to ", FormatTime(reading.last_time), "."));
  }
  for (const std::string& file : reading.cuts) {
    report.lines.push_back(absl::StrCat(file, " is cut off, and was read up to its last whole record."));
  }
  for (const std::string& damage : reading.damage) {
    report.lines.push_back(absl::StrCat(damage, ". The rest of that file was skipped."));
  }
  return report;
}

class Tracers final : public journal::Listener {
 public:
  void OnSegment(const journal::SegmentHeader& header, std::vector<journal::SavedPartition> partitions) override {
    if (header.continues) return;
    for (journal::SavedPartition& saved : partitions) {
      for (journal::Input& fact : saved.facts) by_partition[saved.name].Add(std::move(fact), {}, header.time);
    }
  }

  void OnEntry(journal::Entry entry) override {
    by_partition[entry.call.partition].Add(std::move(entry.call.input), entry.decisions, entry.call.time);
  }

  std::map<std::string, Tracer> by_partition;
};

}  // namespace

absl::StatusOr<Report> Verify(const std::filesystem::path& directory) {
  Verifier verifier;
  const absl::StatusOr<journal::Reading> reading = ReadJournal(directory, verifier);
  if (!reading.ok()) return reading.status();
  Report report = Introduce(*reading);
  if (reading->segments == 0) return report;
  const Verifier::Verdict& verdict = verifier.verdict();
  std::vector<std::string>& lines = report.lines;
  if (!verdict.other_engine.empty()) {
    lines.push_back(absl::StrCat("It was written by version ", verdict.other_engine, " and this is ",
                                 journal::EngineName(), ", which may decide otherwise."));
  }
  const std::string same =
      absl::StrCat(Counted(verdict.decisions, "decision"), ", with ", Counted(verdict.placements, "placement"), " and ",
                   Counted(verdict.victims, "eviction"));
  if (!verdict.difference) {
    lines.push_back(absl::StrCat("Every decision was reproduced: ", same, "."));
    return report;
  }
  report.differs = true;
  lines.push_back(absl::StrCat("The first ", same, ", were reproduced. The next differs, after input ", verdict.entry,
                               " at ", FormatTime(verdict.time), " in partition ", verdict.partition, ":"));
  lines.push_back("  recorded: " + verdict.difference->recorded);
  lines.push_back("  replayed: " + verdict.difference->replayed);
  return report;
}

absl::StatusOr<Report> CompareWith(const std::filesystem::path& directory,
                                   const std::shared_ptr<const Config>& config) {
  Tracers tracers;
  const absl::StatusOr<journal::Reading> reading = ReadJournal(directory, tracers);
  if (!reading.ok()) return reading.status();
  Report report = Introduce(*reading);
  std::vector<std::string>& lines = report.lines;
  for (auto& [name, tracer] : tracers.by_partition) {
    const Trace trace = std::move(tracer).Finish(reading->last_time);
    if (trace.jobs.empty()) continue;
    ConfigSources sources(name);
    sources.SetFile(config);
    lines.emplace_back();
    if (!sources.PartitionPart()) {
      lines.push_back(absl::StrCat("Partition ", name, " is not in the configuration, so nothing would start in it."));
      continue;
    }
    lines.push_back(absl::StrCat("Partition ", name, " had ", Counted(trace.started, "start"), " and ",
                                 Counted(trace.evictions, "eviction"), " in ",
                                 FormatSpan(trace.end - trace.steps.front().time),
                                 ". Run again, under the recorded configuration -> this one:"));
    lines.emplace_back();
    for (std::string& line : Compare(Rerun(trace, nullptr), Rerun(trace, sources.PartitionPart()))) {
      lines.push_back(std::move(line));
    }
  }
  return report;
}

}  // namespace berth::replay
