#include "core/web/pages.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/web/files.h"

namespace berth::web {
namespace {

// With no trusted type allowed, the browser refuses to make markup from any text.
constexpr char kPolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const char* TypeOf(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

std::optional<HttpResponse> AnswerPage(const HttpRequest& request) {
  const std::vector<std::string>& path = request.path;
  if (!path.empty() && path.front() != "ui") return std::nullopt;
  const std::string name = path.empty() ? "index.html" : absl::StrJoin(path.begin() + 1, path.end(), "/");
  const std::span<const File> files = Files();
  const auto file = std::ranges::find(files, name, &File::name);
  // The page's links are relative, so it works only at the root.
  if (file == files.end() || (!path.empty() && name == "index.html")) return std::nullopt;
  if (request.method != "GET") return HttpResponse{405, "text/plain", {{"Allow", "GET"}}, "Method Not Allowed\n"};
  const std::string tag = "W/\"" + std::string(file->digest) + "\"";
  const bool is_known = request.Header("if-none-match") == tag;
  return HttpResponse{.status = is_known ? 304 : 200,
                      .content_type = TypeOf(name),
                      .headers = {{"Content-Security-Policy", kPolicy},
                                  {"Referrer-Policy", "no-referrer"},
                                  {"Cache-Control", "no-cache"},
                                  {"ETag", tag}},
                      .body = is_known ? "" : std::string(file->bytes)};
}

}  // namespace berth::web
