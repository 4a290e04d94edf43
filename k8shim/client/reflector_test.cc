#include "k8shim/client/reflector.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "k8shim/client/api_status.h"
#include "k8shim/client/json_splitters.h"
#include "k8shim/client/scripted_server.h"
#include "k8shim/client/wire_json.h"
#include "k8shim/client/wire_values.h"

namespace berth {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;
using Server = ScriptedServer;

std::string Object(const std::string& name, int version = 1, const std::string& spec = "{}") {
  return absl::StrCat(R"({"metadata":{"name":")", name, R"(","resourceVersion":")", version, R"("},"spec":)", spec,
                      "}");
}

Server::Step Page(int version, const std::vector<std::string>& objects, const std::string& token = "") {
  return Server::Answer(200, absl::StrCat(R"({"metadata":{"resourceVersion":")", version, R"(","continue":")", token,
                                          R"("},"items":[)", absl::StrJoin(objects, ","), "]}"));
}

std::string Event(const std::string& type, const std::string& object) {
  return absl::StrCat(R"({"type":")", type, R"(","object":)", object, "}\n");
}

std::string Status(int code, const std::string& cause = "") {
  return absl::StrCat(R"({"kind":"Status","code":)", code, R"(,"message":"why","metadata":{"continue":"unsafe"},)",
                      R"("details":{"causes":[{"reason":")", cause, R"("}]}})");
}

auto FirstPage() {
  return AllOf(HasSubstr("limit=5000"), Not(HasSubstr("continue=")), Not(HasSubstr("resourceVersion")));
}
auto PageAt(const std::string& token) { return HasSubstr("limit=5000&continue=" + token + "&"); }
auto WatchFrom(int version) {
  return HasSubstr(absl::StrCat("watch=true&allowWatchBookmarks=true&resourceVersion=", version, "&timeoutSeconds="));
}

TEST(ListSplitterTest, GivesTheSameItemsWhereverPiecesEnd) {
  const std::string first = R"({"a":"}\"]\\","items":[{}]})";
  const std::string list = R"({"x":{"items":[{}]}, "items" : [ )" + first + R"( , null,"]{", {"long":")" +
                           std::string(100, 'x') + R"("},{}],"y":["a b"]})";
  for (size_t size = 1; size <= list.size(); ++size) {
    std::vector<std::pair<std::string, bool>> items;
    ListSplitter splitter(60, [&](absl::string_view text, bool whole) { items.emplace_back(text, whole); });
    for (size_t at = 0; at < list.size(); at += size) splitter.Feed(list.substr(at, size));
    ASSERT_THAT(items, ElementsAre(Pair(first, true), Pair(testing::SizeIs(60), false), Pair("{}", true))) << size;
    ASSERT_EQ(splitter.envelope(), R"({"x":{"items":[{}]},"items":[],"y":["a b"]})") << size;
  }
}

TEST(LineSplitterTest, GivesTheSameLinesWhereverPiecesEnd) {
  const std::string text = "abcd\nabcdefgh\nx\nunfinished";
  for (size_t size = 1; size <= text.size(); ++size) {
    std::vector<std::pair<std::string, bool>> lines;
    LineSplitter splitter(4, [&](absl::string_view line, bool whole) { lines.emplace_back(line, whole); });
    for (size_t at = 0; at < text.size(); at += size) splitter.Feed(text.substr(at, size));
    ASSERT_THAT(lines, ElementsAre(Pair("abcd", true), Pair("abcd", false), Pair("x", true))) << size;
  }
}

// Records a list as "[ +a +b ]", a deletion as "-a" and a failure as "!410".
class ReflectorTest : public testing::Test, public ObjectConsumer {
 protected:
  void OnListBegin() override { heard_.emplace_back("["); }
  void OnListEnd() override { heard_.emplace_back("]"); }
  void OnObject(const simdjson::dom::element& object) override { Note("+", object); }
  void OnDeleted(const simdjson::dom::element& object) override { Note("-", object); }
  void OnFailure(const ApiResult& result) override {
    heard_.push_back(absl::StrCat("!", result.code));
    failed_at_ = EventLoop::Now();
  }
  void Note(const char* sign, const simdjson::dom::element& object) {
    heard_.push_back(absl::StrCat(sign, TextAt(object, "/metadata/name")));
  }

  // Returns all that was heard by the time that the reflector asks for more than the script has.
  std::string Play(const std::vector<Server::Step>& script) {
    server_.Script(script);
    client_ = ApiClient::Create(loop_, {.server = {.url = server_.url()}}, client_options_);
    reflector_ = Reflector::Start(loop_, *client_, options_, *this);
    EXPECT_TRUE(RunUntil(loop_, [&] { return server_.requests().size() > script.size(); }));
    return absl::StrJoin(heard_, " ");
  }

  Server server_;
  EventLoop loop_;
  ApiClientOptions client_options_;
  ReflectorOptions options_ = {
      .path = "/pods", .first_retry = absl::Milliseconds(1), .longest_retry = absl::Milliseconds(2)};
  std::unique_ptr<ApiClient> client_;
  std::unique_ptr<Reflector> reflector_;
  std::vector<std::string> heard_;
  absl::Duration failed_at_;
};

TEST_F(ReflectorTest, AcceptsAnOldListOnlyAtTheFirstTry) {
  options_.first_list_may_lag = true;
  EXPECT_EQ(Play({Page(3, {Object("a")}, "t"), Page(3, {}), Server::Answer(410, Status(410)), Page(9, {})}),
            "[ +a ] !410 [ ]");
  EXPECT_THAT(server_.requests(),
              ElementsAre(HasSubstr("&resourceVersion=0&"), AllOf(PageAt("t"), Not(HasSubstr("resourceVersion"))),
                          WatchFrom(3), FirstPage(), WatchFrom(9)));
}

TEST_F(ReflectorTest, ListsEveryPageThenWatchesFromTheLatestVersion) {
  options_.field_selector = "a!=b";
  EXPECT_EQ(Play({Page(10, {Object("a")}, "p2"), Page(10, {}, "p3"), Page(10, {Object("b")}),
                  Server::Answer(200, Event("MODIFIED", Object("a", 11)) + Event("DELETED", Object("b", 12))),
                  Server::Answer(200, Event("BOOKMARK", Object("", 20))), Server::Answer(200, "")}),
            "[ +a +b ] +a -b");
  EXPECT_THAT(server_.requests(), ElementsAre(FirstPage(), PageAt("p2"), PageAt("p3"), WatchFrom(10), WatchFrom(12),
                                              WatchFrom(20), WatchFrom(20)));
  EXPECT_THAT(server_.requests(), testing::Each(HasSubstr("fieldSelector=a%21%3Db&")));
  EXPECT_TRUE(reflector_->synced());
  EXPECT_EQ(reflector_->problem(), "");
}

TEST_F(ReflectorTest, ListsAgainWhenTheServerHasLostOurPlace) {
  EXPECT_EQ(Play({Page(1, {Object("a")}), Server::OpenStream(Event("ERROR", Status(410)) + Event("ADDED", Object("x"))),
                  Page(2, {Object("b")}), Server::Answer(410, Status(410)), Page(3, {Object("c")}, "p2"),
                  Server::Answer(410, Status(410)), Page(4, {}),
                  Server::Answer(504, Status(504, "ResourceVersionTooLarge"))}),
            "[ +a ] !410 [ +b ] !410 [ +c !410 [ ] !504");
  EXPECT_THAT(server_.requests(), ElementsAre(FirstPage(), WatchFrom(1), FirstPage(), WatchFrom(2), FirstPage(),
                                              PageAt("p2"), FirstPage(), WatchFrom(4), FirstPage()));
}

TEST_F(ReflectorTest, KeepsItsPlaceThroughOtherFailures) {
  EXPECT_EQ(
      Play({Page(5, {Object("a")}, "p2"), Server::Answer(503, ""), Page(5, {}),
            Server::BrokenStream(Event("ADDED", Object("b", 6)) + R"({"type":"ADD)"),
            Server::OpenStream(Event("ERROR", Status(500))), Server::Answer(200, Event("ADDED", Object("c", 7)))}),
      "[ +a !503 ] +b !0 !500 +c");
  EXPECT_THAT(server_.requests(), ElementsAre(FirstPage(), PageAt("p2"), PageAt("p2"), WatchFrom(5), WatchFrom(6),
                                              WatchFrom(6), WatchFrom(7)));
}

TEST_F(ReflectorTest, WaitsAsLongAsTheServerAsks) {
  EXPECT_EQ(Play({Server::Answer(429, "", "Retry-After: 1\r\n")}), "!429");
  EXPECT_GT(EventLoop::Now() - failed_at_, absl::Milliseconds(500));
}

TEST_F(ReflectorTest, ReportsWhatIsMissingOrForbiddenAndKeepsTrying) {
  EXPECT_EQ(Play({Server::Answer(404, "no such page"), Server::Answer(403, Status(403))}), "!404 !403");
  EXPECT_FALSE(reflector_->synced());
  EXPECT_EQ(reflector_->problem(), "cannot list /pods: 403: why");
}

TEST_F(ReflectorTest, NeverTakesABrokenListForAWholeOne) {
  const std::string start = R"({"metadata":{"resourceVersion":"1"},"items":[)" + Object("a");
  EXPECT_EQ(Play({Server::BrokenStream(start), Server::Answer(200, start), Server::Answer(200, "<html>"),
                  Server::Answer(200, Object("a"))}),
            "[ +a !0 [ +a !0 [ !0 [ !0");
  EXPECT_FALSE(reflector_->synced());
}

TEST_F(ReflectorTest, OneBadObjectStopsNothingElse) {
  options_.max_object_bytes = 20'000;
  const std::string huge = Object("huge", 1, '"' + std::string(30'000, 'x') + '"');
  const std::string deep = Object("deep", 1, std::string(9000, '[') + std::string(9000, ']'));
  EXPECT_EQ(Play({Page(1, {Object("bad", 1, "tru"), huge, "[]", Object("latin", 1, "\"\xe9\""), deep}),
                  Server::Answer(200, "junk\n\n7\n" + Event("ADDED", huge) + Event("ADDED", "null") +
                                          Event("NEW", Object("x")) + Event("ADDED", Object("a", 2)))}),
            "[ +latin +deep ] +a");
}

constexpr wire::Field kMetadata[] = {wire::Text(1, "name"), wire::Text(6, "resourceVersion"),
                                     wire::List(wire::Text(14, "finalizers"))};
constexpr wire::Field kSchema[] = {wire::Message(1, "metadata", kMetadata)};

std::string Varint(size_t value) {
  std::string bytes;
  for (; value >= 128; value /= 128) bytes.push_back(static_cast<char>(128 + (value % 128)));
  bytes.push_back(static_cast<char>(value));
  return bytes;
}

std::string Bytes(size_t number, const std::string& bytes) {
  return absl::StrCat(Varint((8 * number) + 2), Varint(bytes.size()), bytes);
}

std::string Wrapped(const std::string& message) {
  return absl::StrCat(wire::kMagic, Bytes(1, Bytes(2, "Kind")), Bytes(2, message), Bytes(3, ""));
}

std::string WireObject(const std::string& name, int version = 1, const std::string& spec = "") {
  return absl::StrCat(Bytes(1, absl::StrCat(Bytes(1, name), Bytes(6, absl::StrCat(version)))), Bytes(2, spec));
}

std::string WirePage(int version, const std::vector<std::string>& objects, const std::string& token = "") {
  std::string list = Bytes(1, absl::StrCat(Bytes(2, absl::StrCat(version)), Bytes(3, token)));
  for (const std::string& object : objects) list += Bytes(2, object);
  return Wrapped(list);
}

std::string Frame(const std::string& type, const std::string& object) {
  const std::string event = absl::StrCat(Bytes(1, type), Bytes(2, Bytes(1, Wrapped(object))));
  const std::string length = {0, 0, static_cast<char>(event.size() / 256), static_cast<char>(event.size() % 256)};
  return absl::StrCat(length, event);
}

std::string WireStatus(size_t code, const std::string& cause = "") {
  return absl::StrCat(Bytes(3, "why"), Bytes(5, Bytes(4, Bytes(1, cause))), Varint(48), Varint(code));
}

TEST(WireJsonTest, KeepsAListWholeThoughOtherFieldsInterruptIt) {
  JsonWriter json;
  const std::string metadata = absl::StrCat(Bytes(14, "x"), Bytes(1, "<\"\n"), Bytes(6, ""), Bytes(14, ""));
  EXPECT_TRUE(wire::WriteAsJson(Bytes(1, metadata), kSchema, json));
  EXPECT_EQ(json.Take(), R"({"metadata":{"name":"<\"\n","finalizers":["x",""]}})");
}

TEST_F(ReflectorTest, ReadsProtobufOrJsonAsTheServerChooses) {
  options_.schema = kSchema;
  EXPECT_EQ(Play({Server::Answer(200, WirePage(10, {WireObject("a"), WireObject("b")}, "p2")), Page(10, {Object("c")}),
                  Server::Answer(200, Frame("DELETED", WireObject("b", 11)) + Frame("BOOKMARK", WireObject("", 12))),
                  Server::Answer(200, Event("ADDED", Object("d", 13))),
                  Server::OpenStream(Frame("ERROR", WireStatus(410))), Server::Answer(200, WirePage(20, {})),
                  Server::Answer(504, Wrapped(WireStatus(504, "ResourceVersionTooLarge")))}),
            "[ +a +b +c ] -b +d !410 [ ] !504");
  EXPECT_THAT(server_.requests(), ElementsAre(FirstPage(), PageAt("p2"), WatchFrom(10), WatchFrom(12), WatchFrom(13),
                                              FirstPage(), WatchFrom(20), FirstPage()));
  EXPECT_THAT(server_.requests(), testing::Each(HasSubstr("Accept: application/vnd.kubernetes.protobuf, app")));
  EXPECT_EQ(reflector_->problem(), "cannot watch /pods: 504: why");
}

TEST_F(ReflectorTest, NeverTakesABrokenProtobufListForAWholeOne) {
  options_.schema = kSchema;
  const std::string whole = WirePage(1, {WireObject("a"), WireObject("b")});
  const size_t last_item = whole.size() - 2 - Bytes(2, WireObject("b")).size();
  EXPECT_EQ(Play({Server::Answer(200, whole.substr(0, last_item)), Server::Answer(200, whole.substr(0, last_item + 3)),
                  Server::Answer(200, "kind of a list"), Server::Answer(200, "")}),
            "[ +a !0 [ +a !0 [ !0 [ !0");
  EXPECT_FALSE(reflector_->synced());
}

TEST_F(ReflectorTest, OneBadProtobufObjectStopsNothingElse) {
  options_.schema = kSchema;
  options_.max_object_bytes = 200;
  const std::string huge = WireObject("huge", 1, std::string(300, 'x'));
  const std::string bad = absl::StrCat(WireObject("bad"), "\x12\x7f");
  EXPECT_EQ(Play({Server::Answer(200, WirePage(1, {bad, huge, WireObject("a")})),
                  Server::Answer(200, absl::StrCat(std::string(4, '\0'), Frame("ADDED", huge), Frame("ADDED", bad),
                                                   Frame("ADDED", WireObject("b", 2))))}),
            "[ +a ] +b");
}

TEST_F(ReflectorTest, ResumesAWatchThatHasGoneSilentThoughProbesAreAnswered) {
  client_options_.probe_after = absl::Milliseconds(50);
  client_options_.probe_timeout = client_options_.longest_silence = absl::Seconds(1);
  EXPECT_EQ(Play({Page(1, {}), Server::OpenStream(Event("ADDED", Object("a", 2)))}), "[ ] +a !0");
  EXPECT_THAT(server_.requests().back(), WatchFrom(2));
}

}  // namespace
}  // namespace berth
