// A static program may crash if it loads a shared library that was built for another glibc. The linker sends
// the libraries' calls that would do so here, where each finds nothing.
#include <netdb.h>
#include <openssl/crypto.h>
#include <pwd.h>

extern "C" {

// OpenSSL's engines and providers. SHA-256 and Ed25519 are built in.
void* open_no_library(const char*, int) asm("__wrap_dlopen");
void* open_no_library(const char*, int) { return nullptr; }

// OpenSSL's sockets, which holdfast does not use.
int find_no_address(const char*, const char*, const addrinfo*, addrinfo**) asm("__wrap_getaddrinfo");
int find_no_address(const char*, const char*, const addrinfo*, addrinfo**) { return EAI_FAIL; }

hostent* find_no_host(const char*) asm("__wrap_gethostbyname");
hostent* find_no_host(const char*) { return nullptr; }

// libgit2 reads HOME, and asks for the user's entry only in a set-user-ID program or in the sandbox of macOS.
int find_no_user(uid_t, passwd*, char*, size_t, passwd**) asm("__wrap_getpwuid_r");
int find_no_user(uid_t, passwd*, char*, size_t, passwd** found) {
  *found = nullptr;
  return 0;
}
}

namespace {

// The host's openssl.cnf is written for the host's OpenSSL, and may ask for providers that are shared
// libraries.
[[gnu::constructor]] void ignore_openssl_configuration() {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
}

}  // namespace
