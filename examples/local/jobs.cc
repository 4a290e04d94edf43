#include "examples/local/jobs.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace berth::local {
namespace {

constexpr int32_t kMostCopies = 10'000;

// yaml-cpp reports by exceptions that carry a position, so ours join them.
void Require(bool holds, const YAML::Node& where, const std::string& problem) {
  if (!holds) throw YAML::Exception(where.Mark(), problem);
}

void RequireKeys(const YAML::Node& map, const std::set<std::string>& known) {
  const std::string expected = absl::StrJoin(known, ", ");
  Require(map.IsMap(), map, "expected a mapping with keys among " + expected);
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const std::string& key = entry.first.Scalar();
    Require(known.contains(key), entry.first, absl::StrCat("unknown key \"", key, "\"; expected one of ", expected));
    Require(seen.insert(key).second, entry.first, key + " is given twice");
  }
}

template <typename Value>
void Read(const YAML::Node& map, const char* key, const char* expected, Value& value) {
  const YAML::Node node = map[key];
  if (!node || node.IsNull()) return;
  Require(YAML::convert<Value>::decode(node, value), node, absl::StrCat(key, " must be ", expected));
}

Job ReadJob(const YAML::Node& node) {
  RequireKeys(node, {"name", "command", "queue", "resources", "count", "gang", "priority", "delay"});
  Job job;
  std::string delay = "0";
  Read(node, "name", "text", job.name);
  Read(node, "command", "text", job.command);
  Read(node, "queue", "text", job.queue);
  Read(node, "resources", "a mapping", job.resources);
  Read(node, "count", "a whole number", job.count);
  Read(node, "gang", "true or false", job.gang);
  Read(node, "priority", "a whole number", job.priority);
  Read(node, "delay", "text", delay);
  Require(!job.name.empty() && !job.command.empty(), node, "a job needs a name and a command");
  Require(job.count >= 1 && job.count <= kMostCopies, node, absl::StrCat("count must be from 1 to ", kMostCopies));
  Require(absl::ParseDuration(delay, &job.delay), node, "delay must be a duration such as 30s");
  return job;
}

JobFile ReadFile(const YAML::Node& root) {
  RequireKeys(root, {"capacity", "queues", "jobs"});
  JobFile file;
  Read(root, "capacity", "a mapping", file.capacity);
  Read(root, "queues", "the text of a queues.yaml, after a |", file.queues);
  Require(root["jobs"] && root["jobs"].IsSequence(), root, "jobs must be a list");
  std::set<std::string> names;
  for (const YAML::Node& node : root["jobs"]) {
    const Job& job = file.jobs.emplace_back(ReadJob(node));
    Require(names.insert(job.name).second, node, "there is already a job named " + job.name);
  }
  return file;
}

}  // namespace

absl::StatusOr<JobFile> LoadJobs(const std::string& path) {
  std::ifstream stream(path);
  if (!stream) return absl::NotFoundError(absl::StrCat(path, ": ", std::generic_category().message(errno)));
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(stream);
    const auto is_filled = [](const YAML::Node& document) { return !document.IsNull(); };
    if (std::ranges::count_if(documents, is_filled) == 1) return ReadFile(*std::ranges::find_if(documents, is_filled));
    return absl::InvalidArgumentError(path + ": expected one YAML document");
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(absl::StrCat(path, ": line ", error.mark.line + 1, ": ", error.msg));
  } catch (const std::ios::failure& error) {
    return absl::InvalidArgumentError(absl::StrCat(path, ": ", error.code().message()));
  }
}

}  // namespace berth::local
