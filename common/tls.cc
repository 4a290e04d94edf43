#include "common/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <chrono>
#include <mutex>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/logging.h"
#include "common/small_file.h"

namespace berth {
namespace {

constexpr int64_t kSelfSignedSeconds = int64_t{10} * 365 * 24 * 3600;

absl::Status Failure(absl::string_view what, absl::string_view path) {
  const auto code = ERR_get_error();
  ERR_clear_error();
  const char* reason = ERR_reason_error_string(code);
  const std::string why = ERR_SYSTEM_ERROR(code) ? std::generic_category().message(ERR_GET_REASON(code))
                                                 : std::string(reason == nullptr ? "unknown error" : reason);
  return absl::InvalidArgumentError(absl::StrCat("cannot use the ", what, " ", path, ": ", why));
}

absl::Status UseSelfSigned(SSL_CTX* context) {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> owner(X509_new(), X509_free);
  X509* certificate = owner.get();
  const auto* common_name = reinterpret_cast<const unsigned char*>("berth");
  const bool made =
      key != nullptr && certificate != nullptr && X509_set_version(certificate, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
      X509_gmtime_adj(X509_getm_notBefore(certificate), 0) != nullptr &&
      X509_gmtime_adj(X509_getm_notAfter(certificate), kSelfSignedSeconds) != nullptr &&
      X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC, common_name, -1, -1, 0) == 1 &&
      X509_set_issuer_name(certificate, X509_get_subject_name(certificate)) == 1 &&
      X509_set_pubkey(certificate, key.get()) == 1 && X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
      SSL_CTX_use_certificate(context, certificate) == 1 && SSL_CTX_use_PrivateKey(context, key.get()) == 1;
  return made ? absl::OkStatus() : Failure("self-signed", "certificate");
}

absl::Status UseFiles(SSL_CTX* context, const TlsFiles& files) {
  if (SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) != 1) {
    return Failure("PEM certificate", files.certificate);
  }
  if (SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return Failure("PEM key", files.key);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<SSL_CTX>> NewContext(const TlsFiles& files) {
  std::shared_ptr<SSL_CTX> owner(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* context = owner.get();
  if (context == nullptr) return Failure("library", "OpenSSL");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // Clients keep their connections, so resuming sessions would gain nothing.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  // An encrypted key fails, rather than have its password asked for at the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  const bool self_signed = files.certificate.empty() && files.key.empty();
  if (absl::Status used = self_signed ? UseSelfSigned(context) : UseFiles(context, files); !used.ok()) return used;
  for (const std::string& authority : files.client_authorities) {
    if (SSL_CTX_load_verify_file(context, authority.c_str()) != 1) return Failure("PEM authority", authority);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  return owner;
}

size_t FingerprintOf(const TlsFiles& files) {
  std::string all = ReadSmallFile(files.certificate).value_or("") + ReadSmallFile(files.key).value_or("");
  for (const std::string& authority : files.client_authorities) all += ReadSmallFile(authority).value_or("");
  return std::hash<std::string>()(all);
}

}  // namespace

struct TlsContext::State {
  std::shared_ptr<SSL_CTX> Current() {
    const std::scoped_lock lock(mutex);
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look) return context;
    next_look = now + std::chrono::seconds(1);
    const size_t latest = FingerprintOf(files);
    if (std::exchange(fingerprint, latest) == latest) return context;
    const absl::StatusOr<std::shared_ptr<SSL_CTX>> fresh = NewContext(files);
    if (!fresh.ok()) LogWarning("keeping the earlier certificate: %s", fresh.status().message());
    return context = fresh.value_or(context);
  }

  TlsFiles files;
  std::mutex mutex;  // Guards the rest.
  size_t fingerprint = 0;
  std::chrono::steady_clock::time_point next_look;
  std::shared_ptr<SSL_CTX> context;
};

absl::StatusOr<TlsContext> TlsContext::Load(const TlsFiles& files) {
  TlsContext tls;
  tls.state_ = std::make_shared<State>();
  tls.state_->files = files;
  tls.state_->fingerprint = FingerprintOf(files);
  const absl::StatusOr<std::shared_ptr<SSL_CTX>> context = NewContext(files);
  if (!context.ok()) return context.status();
  tls.state_->context = *context;
  return tls;
}

TlsContext::Session TlsContext::Accept(int fd) const {
  Session session(SSL_new(state_->Current().get()), SSL_free);
  if (session == nullptr || SSL_set_fd(session.get(), fd) != 1) return {nullptr, SSL_free};
  SSL_set_accept_state(session.get());
  return session;
}

}  // namespace berth
