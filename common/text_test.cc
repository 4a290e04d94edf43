#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "common/host_port.h"
#include "common/http_message.h"
#include "common/json_writer.h"
#include "common/logging.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using Table = std::vector<std::pair<std::string, std::string>>;

TEST(JsonWriterTest, WritesEveryKindAndStartsAgain) {
  JsonWriter json;
  json.BeginObject().Key("a").BeginArray().Int(INT64_MIN).Double(0.5).Double(NAN).Bool(true).Null().Raw("{}");
  EXPECT_EQ(json.EndArray().Key("\xff").String({}).EndObject().Take(),
            "{\"a\":[-9223372036854775808,0.5,null,true,null,{}],\"\uFFFD\":\"\"}");
  EXPECT_EQ(json.Int(1).Take(), "1");
}

TEST(JsonWriterTest, AnyBytesStayText) {
  const Table cases = {
      {std::string("\"\\\n\0\x1f", 5), R"(\"\\\n\u0000\u001F)"},
      {"é€😀", "é€😀"},
      {"a\xc3", "a\uFFFD"},
      {"\xe2\"", "\uFFFD\\\""},
      {"\xc0\xaf", "\uFFFD\uFFFD"},                      // Overlong.
      {"\xed\xa0\x80", "\uFFFD\uFFFD\uFFFD"},            // A surrogate.
      {"\xf4\x90\x80\x80", "\uFFFD\uFFFD\uFFFD\uFFFD"},  // Beyond Unicode.
  };
  for (const auto& [text, want] : cases) EXPECT_EQ(JsonWriter().String(text).Take(), "\"" + want + "\"");
}

TEST(EscapeForLogTest, LeavesNoControls) {
  EXPECT_EQ(EscapeForLog("é\r\n\x1b[2J\u0085\u2028\xff"), "é\\x0d\\n\\x1b[2J\\u0085\\u2028\uFFFD");
  EXPECT_EQ(EscapeForLog(std::string(9000, 'x')), std::string(8192, 'x') + "... (9000 bytes in all)");
}

TEST(HostPortTest, ReadsAndWrites) {
  const Table cases = {{"a.example:65535", "a.example:65535"}, {"[::1]:0", "[::1]:0"}, {":80", "0.0.0.0:80"}};
  for (const auto& [text, want] : cases) EXPECT_EQ(HostPort::Parse(text).value().ToString(), want);
}

TEST(HostPortTest, SaysWhatIsWrong) {
  const Table cases = {{"", "port is missing"},   {"[::1]", "port is missing"}, {"a:", "0 to 65535"},
                       {"a:65536", "0 to 65535"}, {"a:+1", "0 to 65535"},       {"::1:80", "brackets"},
                       {"[a]:80", "brackets"},    {"[::1:80", "brackets"},      {"a b:80", "neither"},
                       {"http://a:80", "scheme"}};
  for (const auto& [text, want] : cases) {
    EXPECT_THAT(HostPort::Parse(text).status().ToString(), testing::AllOf(HasSubstr(text), HasSubstr(want)));
  }
}

TEST(HttpMessageTest, DecodesATarget) {
  HttpRequest request;
  ASSERT_TRUE(ParseHttpTarget("/a+b//c%2fd/?x=1+%2B=2&&y&x=%26", request).ok());
  EXPECT_THAT(request.path, ElementsAre("a+b", "c/d"));
  EXPECT_THAT(request.query, ElementsAre(Pair("x", "1 +=2"), Pair("y", ""), Pair("x", "&")));
  EXPECT_EQ(request.Query("x"), "1 +=2");
  EXPECT_EQ(request.Query("z"), std::nullopt);
  for (const char* bad : {"", "a", "/%", "/%4", "/%zz", "/?a=%"})
    EXPECT_FALSE(ParseHttpTarget(bad, request).ok()) << bad;
}

TEST(HttpMessageTest, ReadsAcceptEncoding) {
  for (const char* yes : {"gzip", "br, GZIP ;q=0.5", "*"}) EXPECT_TRUE(AcceptsGzip(yes)) << yes;
  for (const char* no : {"", "identity", "gzip;q=0", "*, gzip; q=0.0", "notgzip"}) EXPECT_FALSE(AcceptsGzip(no)) << no;
}

}  // namespace
}  // namespace berth
