#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/moves/move_state.h"
#include "core/rest/partition_reader.h"
#include "core/views/names.h"
#include "core/views/writing.h"

namespace berth::views {
namespace {

// The first four are numbered as MoveStory::Outcome.
constexpr absl::string_view kStates[] = {"Interrupted", "Done", "Undone", "Refused", "UnderWay", "Waiting"};
constexpr size_t kUnderWay = 4;
constexpr size_t kWaiting = 5;

size_t StateOf(const Move& move) {
  if (move.story.end_time != 0) return static_cast<size_t>(move.story.outcome);
  return move.sent ? kUnderWay : kWaiting;
}

Move AsMove(const State& state, const std::string& id, const MoveRequest& request) {
  Move move{.about = {.id = id, .allocation = request.allocation, .to = request.to},
            .story = {.reason = Migration::Reason::kRequested, .why = request.told}};
  if (const TaskId source = state.tasks.Find(request.allocation)) {
    const Task& task = state.tasks[source];
    move.name = task.display_name;
    move.scope = state.identities[task.identity].scope;
    if (task.node) move.about.from = state.nodes[task.node].name;
    if (task.application) move.application = state.applications[task.application].name;
  }
  return move;
}

void WritePhase(JsonWriter& json, const MoveStory::Step& step) {
  absl::string_view message = step.message;
  const absl::string_view phase = message.substr(0, message.find(':'));
  WriteTime(json.BeginObject(), "time", step.time);
  if (phase.size() < message.size() && std::ranges::all_of(phase, absl::ascii_isalpha)) {
    WriteText(json, "phase", phase);
    message = absl::StripLeadingAsciiWhitespace(message.substr(phase.size() + 1));
  }
  WriteText(json, "message", message);
  json.EndObject();
}

void Write(JsonWriter& json, const Move& move) {
  constexpr absl::string_view kReasons[] = {"Requested",   "BetterPlan",      "Rules",
                                            "NewRevision", "Defragmentation", "Detour"};
  const Migration& about = move.about;
  json.Key("id").String(about.id).Key("pod").String(move.name.empty() ? about.allocation : move.name);
  json.Key("podId").String(about.allocation).Key("state").String(kStates[StateOf(move)]);
  WriteText(json, "namespace", move.scope);
  WriteText(json, "application", move.application);
  WriteText(json, "from", about.from);
  WriteText(json, "to", about.to);
  if (move.story.reason) json.Key("reason").String(kReasons[static_cast<size_t>(*move.story.reason)]);
  WriteText(json, "message", move.story.why);
  WriteTime(json, "started", move.story.start_time);
  WriteTime(json, "finished", move.story.end_time);
  json.Key("phases").BeginArray();
  for (const MoveStory::Step& step : move.story.steps) WritePhase(json, step);
  json.EndArray();
}

}  // namespace

absl::Status WriteMigrations(const Call& call) {
  const std::string search = call.parameters.Text("search");
  const std::string scope = call.parameters.Text("namespace");
  const uint32_t states = call.parameters.Choices("state", kStates);
  std::vector<Move> page;
  // In one piece, since there are few and only a page of them is copied.
  call.reader.Read([&](const State& state) {
    const MoveState& moves = call.reader.hosted().partition.moves();
    std::deque<Move> requests;
    std::vector<const Move*> all;
    for (const auto& [id, request] : moves.requests) {
      if (requests.size() == kMaxLimit) break;
      all.push_back(&requests.emplace_back(AsMove(state, id, request)));
    }
    for (const auto& [id, move] : moves.moves) {
      if (move.sent) all.push_back(&move);
    }
    for (const Move& move : moves.ended) all.push_back(&move);
    std::vector<Ranked> rows;
    for (uint32_t at = 0; at < all.size(); ++at) {
      const Move& move = *all[at];
      const auto names = {&move.name, &move.about.id, &move.about.from, &move.about.to, &move.application};
      if (IsChosen(states, StateOf(move)) && Passes(scope, move.scope) &&
          std::ranges::any_of(names, [&](const std::string* name) { return Mentions(*name, search); }))
        rows.push_back({static_cast<double>(at < requests.size() ? kNever : move.story.start_time), move.about.id, at});
    }
    for (const uint32_t row : ChoosePage(call, std::move(rows), Order::kDescending)) page.push_back(*all[row]);
  });
  call.json.Key("items").BeginArray();
  for (const Move& move : page) {
    Write(call.json.BeginObject(), move);
    call.json.EndObject();
  }
  call.json.EndArray();
  return absl::OkStatus();
}

}  // namespace berth::views
