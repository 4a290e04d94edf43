// The ceiling of the drain benchmark: posts ready-made bindings and decides nothing. It shares no code with the shim,
// so that a slow client there cannot lower the ceiling too.
//
//   bind CA_FILE PLAN_FILE
//
// The plan's first line is the Authorization header. Each further pair of lines is a URL and a body. Like a scheduler,
// it stays until it is stopped, so that it is measured in the same way. Any failure ends it with status 1.

#include <curl/curl.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

namespace berth {
namespace {

// Enough to keep the API server busy, and within what it allows on one connection.
constexpr int kInFlight = 64;

[[noreturn]] void Fail(const std::string& message) {
  std::cerr << "bind: " << message << "\n";
  std::exit(1);
}

size_t Discard(char* /*data*/, size_t size, size_t count, void* /*context*/) { return size * count; }

CURL* NewRequest(const char* ca_file, curl_slist* headers) {
  CURL* request = curl_easy_init();
  curl_easy_setopt(request, CURLOPT_CAINFO, ca_file);
  curl_easy_setopt(request, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(request, CURLOPT_PIPEWAIT, 1L);
  curl_easy_setopt(request, CURLOPT_PROXY, "");
  curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, Discard);
  return request;
}

// False if the plan is used up.
bool StartNext(std::istream& plan, CURLM* multi, CURL* request) {
  std::string url;
  std::string body;
  if (!std::getline(plan, url) || !std::getline(plan, body)) return false;
  curl_easy_setopt(request, CURLOPT_URL, url.c_str());
  curl_easy_setopt(request, CURLOPT_COPYPOSTFIELDS, body.c_str());
  curl_multi_add_handle(multi, request);
  return true;
}

void CheckCreated(const CURLMsg& done) {
  if (done.data.result != CURLE_OK) Fail(curl_easy_strerror(done.data.result));
  long status = 0;
  curl_easy_getinfo(done.easy_handle, CURLINFO_RESPONSE_CODE, &status);
  if (status != 201) Fail("the API server answered " + std::to_string(status));
}

void PostAll(const char* ca_file, const char* plan_file) {
  std::ifstream plan(plan_file);
  std::string authorization;
  if (!std::getline(plan, authorization)) Fail(std::string("cannot read ") + plan_file);
  curl_slist* headers = curl_slist_append(nullptr, authorization.c_str());
  headers = curl_slist_append(headers, "Content-Type: application/json");

  CURLM* multi = curl_multi_init();
  int in_flight = 0;
  while (in_flight < kInFlight && StartNext(plan, multi, NewRequest(ca_file, headers))) ++in_flight;
  while (in_flight > 0) {
    int unused = 0;
    curl_multi_poll(multi, nullptr, 0, 1000, nullptr);
    curl_multi_perform(multi, &unused);
    while (const CURLMsg* done = curl_multi_info_read(multi, &unused)) {
      CheckCreated(*done);
      CURL* request = done->easy_handle;
      curl_multi_remove_handle(multi, request);
      if (!StartNext(plan, multi, request)) --in_flight;
    }
  }
}

}  // namespace
}  // namespace berth

int main(int argc, char** argv) {
  if (argc != 3) berth::Fail("usage: bind CA_FILE PLAN_FILE");
  curl_global_init(CURL_GLOBAL_DEFAULT);
  berth::PostAll(argv[1], argv[2]);
  pause();
}
